#include "dsm/array/geometry.hpp"

#include "dsm/array/shares.hpp"
#include "dsm/server/sharers.hpp"
#include "dsm/simulation/random.hpp"

#include <gtest/gtest.h>

#include <set>

namespace plenum::dsm {
namespace {

Descriptor random_array(test::Random& random) {
  Descriptor array;
  array.spec.type.size = std::array{1, 8, 300, 5000}[random.below(4)];
  array.spec.dimensions = random.between(1, 4);
  for (std::size_t d = 0; d < array.spec.dimensions; ++d) {
    array.spec.shape[d] = random.between(1, d == 0 ? 14 : 6);
    array.spec.block[d] = random.below(4);
  }
  array.spec.home = static_cast<Home>(random.below(3));
  for (int i = 0, count = random.between(2, 4), end = 0; i < count; ++i)
    array.stretches.push_back({end += random.between(1, 3), i % 3});
  return array;
}

TEST(Geometry, BlocksTileTheArrayAndEveryWayToFindThemAgrees) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    test::Random random(seed);
    const Geometry geometry(random_array(random));
    std::vector<std::uint64_t> block_of(geometry.elements(), geometry.blocks());
    for (std::uint64_t block = 0; block < geometry.blocks(); ++block) {
      for_each_run(geometry.shape(), geometry.box_of(block), [&](std::uint64_t offset, std::uint64_t count) {
        for (std::uint64_t at = offset; at < offset + count; ++at) {
          const Geometry::Piece piece = geometry.piece_at(at);
          ASSERT_EQ(std::exchange(block_of.at(at), block), geometry.blocks()) << seed;
          ASSERT_EQ(std::tuple(piece.block, piece.begin, piece.end), std::tuple(block, offset, offset + count)) << seed;
        }
      });
    }
    ASSERT_EQ(std::ranges::count(block_of, geometry.blocks()), 0) << seed;

    Bounds box;
    for (std::size_t d = 0; d < 4; ++d) {
      box.begin[d] = random.below(geometry.shape()[d]);
      box.end[d] = box.begin[d] + 1 + random.below(geometry.shape()[d] - box.begin[d]);
    }
    std::set<std::uint64_t> touched, listed;
    for_each_run(geometry.shape(), box, [&](std::uint64_t offset, std::uint64_t count) {
      touched.insert(block_of.data() + offset, block_of.data() + offset + count);
    });
    geometry.for_each_span(box, [&](BlockSpan span, int home) {
      for (std::uint64_t block = span.first; block < span.end(); ++block) {
        ASSERT_EQ(geometry.home_of(block), home) << seed;
        if (geometry.bytes_of(block) > 0) listed.insert(block);
      }
    });
    ASSERT_EQ(listed, touched) << seed;

    std::uint64_t covered = 0;
    geometry.for_each_part(box, [&](const Bounds& part, int home) {
      covered += volume(intersection(part, box));
      for_each_run(geometry.shape(), part, [&](std::uint64_t offset, std::uint64_t count) {
        for (std::uint64_t at = offset; at < offset + count; ++at)
          ASSERT_EQ(std::pair(geometry.home_at(at), geometry.home_of(block_of[at])), std::pair(home, home)) << seed;
      });
    });
    ASSERT_EQ(covered, volume(box)) << seed;
  }
}

TEST(Geometry, ByDefaultARanksOwnRowsAreAtHome) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    test::Random random(seed);
    Descriptor array = random_array(random);
    array.spec.block[0] = 0;
    array.spec.home = Home::blocked;
    const Geometry geometry(array);
    const EvenSplit shares(array.spec.shape[0], array.group_size());
    for (std::uint64_t offset = 0; offset < geometry.elements(); ++offset) {
      const auto rank = static_cast<int>(shares.part_of(offset / (geometry.elements() / array.spec.shape[0])));
      const int domain = std::ranges::upper_bound(array.stretches, rank, {}, &Stretch::end)->domain;
      ASSERT_EQ(geometry.home_of(geometry.piece_at(offset).block), domain) << seed;
    }
  }
}

TEST(Geometry, TilesMakeUpTheArrayAndEachIsAtItsRanksHome) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    test::Random random(seed);
    Descriptor array = random_array(random);
    array.spec.home = Home::tiled;
    array.spec.is_reversed = random.one_in(2);
    array.spec = with_cuts(array.spec, array.group_size());
    const Geometry geometry(array);
    std::set<std::uint64_t> offsets;
    for (int rank = 0; rank < array.group_size(); ++rank) {
      const int domain = std::ranges::upper_bound(array.stretches, rank, {}, &Stretch::end)->domain;
      cut_into_pieces(share_of(array.spec, rank), 1, [&](const Bounds& one) {
        const std::uint64_t offset = is_stored_by_shares(array.spec) ? Shares(array).offset_of(one.begin)
                                                                     : offset_in(array.spec.shape, one.begin);
        ASSERT_TRUE(offsets.insert(offset).second && offset < geometry.elements()) << seed;
        ASSERT_EQ(std::pair(geometry.home_at(offset), geometry.home_of(geometry.piece_at(offset).block)),
                  std::pair(domain, domain))
            << seed;
      });
    }
    ASSERT_EQ(offsets.size(), volume({.end = array.spec.shape})) << seed;
  }
}

TEST(Strides, OverlapJustWhenTwoElementsHaveOnePlace) {
  test::Random random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    Coordinates extents{}, strides{};
    for (std::size_t d = 0; d < 4; ++d)
      std::tie(extents[d], strides[d]) = std::pair(random.between(1, 3), random.below(14));
    std::set<std::uint64_t> places;
    cut_into_pieces({.end = extents}, 1, [&](const Bounds& one) { places.insert(distance({}, one.begin, strides)); });
    ASSERT_EQ(overlaps_itself(extents, strides), places.size() < volume({.end = extents})) << trial;
  }
}

TEST(Sharers, BehaveAsASetOfAnySize) {
  test::Random random(1);
  BlockWord word{0};
  Sharers sharers(&word);
  std::set<int> model;
  for (int step = 0; step < 20'000; ++step) {
    const int domain = random.below(7) * (Sharers::most_domains - 1) / 6;
    if (random.one_in(2)) {
      sharers.add(0, domain);
      model.insert(domain);
    } else {
      sharers.remove(0, domain);
      model.erase(domain);
    }
    std::vector<int> listed = sharers.of(0);
    std::ranges::sort(listed);
    ASSERT_EQ(listed, std::vector(model.begin(), model.end())) << step;
    ASSERT_EQ(word != 0, !model.empty()) << step;
    ASSERT_EQ(sharers.any(), !model.empty()) << step;
  }
}

TEST(Divisor, AgreesWithDivisionOnBothSidesOfItsFastRange) {
  test::Random random(1);
  const auto any_width = [&] { return random.next() >> random.below(64); };
  for (int trial = 0; trial < 100'000; ++trial) {
    const std::uint64_t divisor = std::max<std::uint64_t>(1, any_width());
    const std::uint64_t multiple = any_width() / divisor * divisor;
    for (const std::uint64_t number : {multiple, multiple - 1, any_width(), std::uint64_t{0xffff'ffff}}) {
      ASSERT_EQ(number / Divisor(divisor), number / divisor) << number << " / " << divisor;
    }
  }
}

}  // namespace
}  // namespace plenum::dsm
