#include "dsm/ranks/fixture.hpp"

#include <complex>
#include <numeric>

namespace plenum::test {
namespace {

using testing::Each;
using testing::ElementsAre;

/// Each rank writes its own share, and then reads all of it back in every way.
template <std::size_t N>
void expect_round_trip(const Group& world, Index<N> shape, Layout<N> layout, const std::function<Box<N>(Range)>& rows) {
  const auto array = world.array<int, N>("array", shape, layout);
  EXPECT_EQ(array.shape(), shape);
  const detail::Coordinates extents = detail::coordinates_of<N>(shape, 1);
  const std::size_t row = extents[1] * extents[2] * extents[3];
  std::vector<int> expected(extents[0] * row), all(expected.size(), -1);
  const Box<N> whole = rows({0, extents[0]});
  array.get(whole, all);
  EXPECT_THAT(all, Each(0));
  world.barrier();

  std::iota(expected.begin(), expected.end(), 1);
  const Range mine = array.local_range();
  array.put(rows(mine), std::span(expected).subspan(mine.begin * row, mine.size() * row));
  world.barrier();
  array.prefetch(whole);
  array.get(whole, all);
  EXPECT_EQ(all, expected);
  const auto view = array.read(whole);
  EXPECT_EQ(view.stride(0), row);
  EXPECT_EQ(view.stride(N - 1), 1U);
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), view.data()));
}

TEST(Array, HoldsWhatWasPutInEveryDimensionAndLayout) {
  on_world([](Runtime&, const Group& world) {
    for (const Home home : {Home::blocked, Home::cyclic, Home::first}) {
      for (const int b : {0, 1, 3}) {
        expect_round_trip<1>(world, 5003, {b * std::size_t{7}, home}, [](Range r) { return r; });
        expect_round_trip<2>(world, {37, 29}, {{b, 2 * b}, home}, [](Range r) { return Box<2>(r, {0, 29}); });
        expect_round_trip<3>(world, {7, 11, 13}, {{0, b, b}, home}, [](Range r) {
          return Box<3>(r, {0, 11}, {0, 13});
        });
        expect_round_trip<4>(world, {6, 5, 4, 7}, {{b, b, 0, 2}, home}, [](Range r) {
          return Box<4>(r, {0, 5}, {0, 4}, {0, 7});
        });
      }
    }
  });
}

TEST(Array, ViewsAndBoxesTouchOnlyTheirElements) {
  on_world([](Runtime&, const Group& world) {
    const auto cube = world.array<double, 3>("cube", {8, 9, 10}, {.block = {3, 4, 5}, .home = Home::cyclic});
    const int last = world.size() - 1;
    if (world.rank() == last) cube.fill({{1, 7}, {2, 8}, {3, 9}}, 2.0);
    world.barrier();
    if (world.leads()) {
      const auto view = cube.update({{0, 2}, {2, 3}, {2, 5}});
      for (int k = 2; k < 5; ++k) view(1, 2, k) += 10;
      EXPECT_EQ(&view(0, 2, 2), view.data());
    }
    if (world.rank() == last) {
      const auto view = cube.write({{7, 8}, {8, 9}, {9, 10}});
      view(7, 8, 9) = 5;
    }
    world.barrier();
    std::vector<double> line(5), all(720);
    cube.get({{1, 2}, {2, 3}, {1, 6}}, line);
    EXPECT_THAT(line, ElementsAre(0, 10, 12, 12, 2));
    EXPECT_EQ(cube.get({7, 8, 9}), 5);
    cube.get({{0, 8}, {0, 9}, {0, 10}}, all);
    EXPECT_EQ(std::accumulate(all.begin(), all.end(), 0.0), 216 * 2 + 30 + 5);
  });
}

TEST(Array, AccumulatesWithEveryOp) {
  on_world([](Runtime&, const Group& world) {
    const int ranks = world.size(), bit = 1 << world.rank(), all_bits = (1 << ranks) - 1;
    const auto ints = world.array<int>("ints", 6, {.block = 1});
    const auto reals = world.array<float>("reals", 3000);
    const auto complexes = world.array<std::complex<double>>("complexes", 2, {.block = 1});
    if (world.leads()) ints.put({0, 6}, std::vector{0, 0, 0, -1, 0, 1});
    world.barrier();
    ints.accumulate(0, bit);
    ints.accumulate(1, -bit, Op::min);
    ints.accumulate(2, bit, Op::max);
    ints.accumulate(3, ~bit, Op::bit_and);
    ints.accumulate(4, bit, Op::bit_or);
    ints.accumulate(5, bit, Op::bit_xor);
    for (int turn = 0; turn < 50; ++turn) reals.accumulate({0, 3000}, std::vector(3000, 0.5F));
    complexes.accumulate(1, {1, -2});
    world.barrier();
    std::vector<int> got(6);
    ints.get({0, 6}, got);
    EXPECT_THAT(got, ElementsAre(all_bits, -(1 << (ranks - 1)), 1 << (ranks - 1), ~all_bits, all_bits, all_bits ^ 1));
    std::vector<float> sums(3000);
    reals.get({0, 3000}, sums);
    EXPECT_THAT(sums, Each(25.0F * ranks));
    EXPECT_EQ(complexes.get(1), std::complex<double>(ranks, -2 * ranks));
  });
}

TEST(Array, GathersAndScatters) {
  on_world([](Runtime&, const Group& world) {
    const auto table = world.array<long, 2>("table", {1000, 500});
    std::vector<Index<2>> mine, common;
    for (int i = 0; i < 1000; ++i) {
      mine.emplace_back(i * 7 % 1000, world.rank());
      common.emplace_back(i * 13 % 500 * 2, 499);  // each comes twice
    }
    std::vector<long> values(1000), got(1000);
    std::iota(values.begin(), values.end(), world.rank());
    table.scatter(mine, values);
    table.gather(mine, got);
    EXPECT_EQ(got, values);
    table.scatter_accumulate(common, std::vector(1000, 3L));
    world.barrier();
    table.gather(common, got);
    EXPECT_THAT(got, Each(6L * world.size()));
  });
}

TEST(Array, AtomicsHandOutEachValueOnce) {
  on_world([](Runtime&, const Group& world) {
    constexpr int turns = 100;
    const auto counters = world.array<std::int64_t>("counters", 8, {.block = 1});
    const auto small = world.array<std::uint8_t>("small", 8, {.block = 1});
    std::int64_t tickets = 0, exchanged = 0;
    for (int turn = 0; turn < turns; ++turn) {
      const std::int64_t ticket = counters.fetch_add(7, 1);
      EXPECT_GT(counters.get(7), ticket);
      tickets += ticket;
      std::int64_t seen = 0;
      while (!counters.compare_exchange(0, seen, seen + 1)) {
      }
      exchanged += seen;
      small.fetch_add(5, 1);
    }
    const std::int64_t total = std::int64_t{turns} * world.size();
    EXPECT_EQ(world.allreduce(tickets), total * (total - 1) / 2);
    EXPECT_EQ(world.allreduce(exchanged), total * (total - 1) / 2);
    EXPECT_EQ(small.get(5), total % 256);
    EXPECT_EQ(small.get(4) + small.get(6), 0);
  });
}

TEST(Array, HoldsStructsThatStraddlePages) {
  struct Particle {
    Particle(int number) : id(number) {}
    int id;
    std::array<char, 5000> padding{};
  };
  on_world([](Runtime&, const Group& world) {
    const auto particles = world.array<Particle>("particles", 200);
    for (int i = world.rank(); i < 200; i += world.size()) particles.put(i, i + 1);
    world.barrier();
    for (int i = 0; i < 200; ++i) ASSERT_EQ(particles.get(i).id, i + 1);
  });
}

TEST(Array, AnOpenViewOutlastsEvictions) {
  const auto body = [](Runtime&, const Group& world) {
    constexpr std::size_t size = 1 << 19;
    const auto array = world.array<int>("array", size, {.home = Home::first});
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    if (world.leads()) array.put({0, size}, values);
    world.barrier();
    const auto view = array.read({0, size / 2});
    for (std::size_t i = size / 2; i < size; i += 500) ASSERT_EQ(array.get(i), values[i]);
    EXPECT_TRUE(std::equal(view.data(), view.data() + size / 2, values.begin()));
  };
  on_world(body, "cache=64KiB");
}

}  // namespace
}  // namespace plenum::test
