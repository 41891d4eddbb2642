// Tiled and cut arrays, strided buffers and bulk accumulates.

#include "dsm/ranks/fixture.hpp"

#include <complex>
#include <numeric>

namespace plenum::test {
namespace {

TEST(Layouts, GiveRanksTheirSharesAsMpiCartCreateDoes) {
  on_world([](Runtime&, const Group& world) {
    std::array<int, 3> grid{}, place{};
    MPI_Dims_create(world.size(), 3, grid.data());
    for (int d = 3, rest = world.rank(); d-- > 0; rest /= grid[d]) place[d] = rest % grid[d];
    const Box<3> own = world.array<char, 3>("cube", {60, 60, 60}, {.home = Home::tiled}).local_box();
    for (std::size_t d = 0; d < 3; ++d)
      EXPECT_EQ(own[d], Range(60 / grid[d] * place[d], 60 / grid[d] * (place[d] + 1)));

    const auto ribbon = world.array<char, 2>("ribbon", {3, 1200}, {.home = Home::tiled});
    EXPECT_EQ(ribbon.box_of(0), Box<2>({0, 3}, {0, 1200 / world.size()}));
  });
}

TEST(Layouts, AViewAcrossSharesKeepsStepAndOneWithinAShareIsInPlace) {
  on_world([](Runtime&, const Group& world) {
    constexpr std::size_t rows = 300;
    const std::size_t columns = 40 * world.size();
    Layout<2> layout;
    for (int rank = 1; rank < world.size(); ++rank) layout.cuts[1].push_back(40 * rank - 3);
    const auto array = world.array<long, 2>("array", {rows, columns}, layout);
    const Box<2> own = array.local_box(), all{{0, rows}, {0, columns}};
    const long* place = nullptr;
    {
      const auto view = array.write(own);
      place = view.data();
      EXPECT_EQ(view.stride(0), own[1].size());
    }
    const auto whole = array.read(all);
    for (long step = 1; step <= 4; ++step) {
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = own[1].begin; j < own[1].end; ++j)
          array.put({i, j}, step * static_cast<long>(i * columns + j));
      }
      EXPECT_EQ(whole(1, own[1].begin), step * static_cast<long>(columns + own[1].begin));
      EXPECT_EQ(place[own[1].size()], whole(1, own[1].begin));
      world.barrier();
      long wrong = 0;
      for (std::size_t at = 0; at < rows * columns; ++at)
        wrong += whole(at / columns, at % columns) != step * static_cast<long>(at) ? 1 : 0;
      EXPECT_EQ(wrong, 0);
      world.barrier();
    }
  });
}

TEST(Layouts, TilesRefuseTheSameViewsWhereverTheyAreCut) {
  on_world([](Runtime&, const Group& world) {
    const auto array = world.array<long, 2>("array", {1000, 4}, {.home = Home::tiled});
    const auto first = array.update({{0, 2}, {0, 4}});
    const auto within = array.read({{1, 2}, {0, 4}});
    EXPECT_EQ(within.data(), &first(1, 0));
    EXPECT_THROW(array.read({{1, 3}, {0, 4}}), UsageError);
  });
}

TEST(Layouts, LargeStridedBoxesComeBackAsTheyWerePut) {
  on_world([](Runtime&, const Group& world) {
    for (const Home home : {Home::blocked, Home::tiled, Home::cyclic}) {
      const auto array = world.array<int, 3>("array", {90, 110, 130}, {.home = home});
      const Box<3> box{{1, 89}, {2, 110}, {3, 127}};
      std::vector<int> padded(90 * 110 * 140), back(padded.size());
      std::iota(padded.begin(), padded.end(), 0);
      if (world.leads()) array.put(box, Strided(padded.data(), {1, 90, 90 * 110}));
      world.barrier();
      for (int time = 0; time < 3; ++time, world.barrier()) {
        std::ranges::fill(back, 0);
        array.get(box, Strided(back.data(), {110 * 140, 140, 1}));
        std::size_t wrong = 0;
        for (int at = 0; at < 90 * 110 * 140; ++at) {
          const int i = at / (110 * 140), j = at / 140 % 110, k = at % 140;
          wrong += back[at] != (i < 88 && j < 108 && k < 124 ? i + 90 * j + 90 * 110 * k : 0) ? 1 : 0;
        }
        EXPECT_EQ(wrong, 0);
      }
    }
  });
}

TEST(Layouts, BulkAccumulatesAreAtomicAgainstEachOtherAndFetchAdd) {
  on_world([](Runtime&, const Group& world) {
    constexpr std::size_t size = 200, rounds = 300;
    const auto sums = world.array<double, 2>("sums", {size, size});
    const std::vector<double> ones(size * size, 1);
    const std::vector<Index<2>> corner(40, Index<2>(size - 1, 5));
    for (std::size_t round = 0; round < rounds; ++round) {
      sums.accumulate({{0, size}, {0, size}}, ones);
      sums.add({{size - 50, size}, {0, 10}}, 2, std::span(ones).first(500));
      sums.scatter_accumulate(corner, std::span(ones).first(corner.size()));
      for (int time = 0; time < 3; ++time) sums.fetch_add(corner[0], 1);
    }
    world.barrier();
    EXPECT_EQ(sums.get({0, 0}), rounds * world.size());
    EXPECT_EQ(sums.get({size - 1, 6}), 3 * rounds * world.size());
    EXPECT_EQ(sums.get(corner[0]), 46 * rounds * world.size());

    using Complex = std::complex<double>;
    const auto waves = world.array<Complex>("waves", 3000);
    waves.add({0, 3000}, Complex(0, 2), std::vector(3000, Complex(3, 1)));
    world.barrier();
    EXPECT_EQ(waves.get(2999), Complex(-2, 6) * static_cast<double>(world.size()));
  });
}

TEST(Layouts, BadCutsAndStridesAreNamed) {
  on_world([](Runtime&, const Group& world) {
    const auto cut = [&](std::vector<std::size_t> edges) {
      return [&world, edges] { world.array<int, 2>("array", {4, 100}, {.cuts = {{{}, edges}}}); };
    };
    expect_error(cut({30, 30}), world, {"[30, 30] of dimension 1", "rise"});
    expect_error(cut({0, 50}), world, {"[0, 50]", "below 100"});
    expect_error(cut({100}), world, {"[100]", "inside"});
    expect_error(cut({1, 2, 3, 4, 5, 6, 7, 8}), world, {"1 x 9 = 9 shares", std::to_string(world.size()) + " ranks"});

    const auto array = world.array<int, 2>("array", {4, 100});
    std::vector<int> values(400);
    expect_error(
        [&] {
          array.get({{0, 4}, {0, 10}}, Strided(values.data(), {9, 1}));
        },
        world, {"[9, 1]", "[4, 10]", "overlap"});
    expect_error([&] { array.get({{0, 4}, {0, 10}}, Strided(static_cast<int*>(nullptr), {10, 1})); }, world, {"null"});
    expect_error(
        [&] {
          array.put({{0, 4}, {0, 10}}, Strided(values.data(), {std::size_t(-10), 1}));
        },
        world, {"[-10, 1]", "negative"});
  });
}

}  // namespace
}  // namespace plenum::test
