// What the calls promise beyond their arithmetic.

#include <gtest/gtest.h>

#include <plenum/algebra.hpp>
#include <plenum/trace.hpp>

#include "support/ranks.hpp"
#include "support/scratch.hpp"

namespace plenum::test {
namespace {

template <class T, class F>
void set_own(const Array<T, 2>& array, F value_at) {
  const Box<2> own = array.local_box();
  const auto view = array.write(own);
  for (std::size_t i = own[0].begin; i < own[0].end; ++i) {
    for (std::size_t j = own[1].begin; j < own[1].end; ++j) view(i, j) = value_at(i, j);
  }
}

double place_value(std::size_t i, std::size_t j) { return 100.0 * i + j; }

TEST(Algebra, TakesArraysAndPatchesAlike) {
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const auto a = world.array<double, 2>("a", {4, 6}), b = world.array<double, 2>("b", {6, 4}, {.home = Home::tiled});
    const auto c = world.array<double, 2>("c", {6, 6});
    set_own(a, place_value);
    transpose(a, b);
    EXPECT_EQ(b.get({5, 3}), 305);
    const Patch<double, 2> corner = c.patch({{1, 3}, {2, 4}}), whole = a;
    EXPECT_EQ(whole.box(), Box<2>({0, 4}, {0, 6}));
    fill(c, 1);
    scale(corner, 3);
    add(2, corner, -1, a.patch({{2, 4}, {0, 2}}), corner);
    EXPECT_EQ(c.get({2, 3}), 6 - 301);
    EXPECT_EQ(dot(c, c.patch({{0, 6}, {0, 6}})), 32 + 194 * 194 + 195 * 195 + 294 * 294 + 295 * 295);
    multiply(1, a, b, 0, c, {.transpose_a = true, .transpose_b = true});
    EXPECT_EQ(c.get({0, 1}), 100 * 101 + 200 * 201 + 300 * 301);
    symmetrize(whole.array().patch({{0, 4}, {1, 5}}));
    EXPECT_EQ(a.get({0, 2}), (2 + 101) / 2.0);
    wrap(b, 1);
    EXPECT_EQ(b.get({0, 0}), 204);
  });
}

TEST(Algebra, MovesElementsOfAnyType) {
  struct Colour {
    char red, green, blue;
  };
  on_compute_ranks([](Runtime& runtime) {
    const auto a = runtime.world().array<Colour, 2>("a", {5, 7}), b = runtime.world().array<Colour, 2>("b", {7, 5});
    fill(a.patch({{1, 2}, {5, 6}}), {1, 2, 3});
    transpose(a, b);
    wrap(b, 1);
    for (std::size_t n = 0; n < 35; ++n)
      EXPECT_EQ(b.get({n / 5, n % 5}).blue, n / 5 % 5 == 0 && n % 5 % 3 == 1 ? 3 : 0) << n;
  });
}

TEST(Algebra, TakesAnArrayThatAMemberHasDroppedAndOpenedAgain) {
  on_compute_ranks([](Runtime& runtime) {
    const Group half = runtime.world().split("same");
    const Group namesake = runtime.world().split("same");
    const auto other = namesake.array<double>("other", 8);
    std::optional array = half.array<double>("line", 50);
    if (!half.leads()) {
      array.reset();
      array = runtime.open_array<double>("same/line");
    }
    fill(*array, 2);
    EXPECT_EQ(dot(*array, *array), 200);
  });
}

TEST(Algebra, CopiesBetweenAGroupAndItsSubgroup) {
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const auto all = world.array<double, 2>("all", {200, 150}), back = world.array<double, 2>("back", {200, 150});
    set_own(all, place_value);
    world.barrier();
    const bool is_odd = world.rank() % 2 == 1;
    // The array is all that is left of its group.
    const auto own = world.split(is_odd ? "odd" : "even").array<double, 2>("own", {200, 150}, {.home = Home::tiled});
    copy(all, own);
    scale(own, is_odd ? -1 : 2);
    EXPECT_EQ(own.get({199, 7}), is_odd ? -19907 : 39814);
    const auto odd = runtime.open_array<double, 2>("odd/own");
    if (!is_odd) {
      EXPECT_THROW(fill(odd, 0), UsageError);
    }
    copy(odd, back);
    EXPECT_EQ(dot(back, all), -dot(all, all));
  });
}

TEST(Algebra, KeepsOpenViewsUpToDate) {
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    for (const Home home : {Home::blocked, Home::tiled, Home::cyclic}) {
      const auto a = world.array<int, 2>("a", {40, 40}, {.home = home}), b = world.array<int, 2>("b", {40, 40});
      const auto across = a.update({{10, 30}, {10, 30}});
      if (world.rank() == world.size() - 1) across(11, 28) = 5;
      scale(a, 3);
      EXPECT_EQ(across(11, 28), 15);
      transpose(a, b);
      add(1, a, 1, b, a);
      EXPECT_EQ(across(28, 11), 15);
      EXPECT_EQ(dot(a, a), 450);
    }
  });
}

TEST(Algebra, MultipliesInManyPanelsAndTiles) {
  using Number = std::complex<float>;
  on_compute_ranks([](Runtime& runtime) {
    const Group world = runtime.world();
    const bool is_at_an_end = world.leads() || world.rank() == world.size() - 1;
    const Group ends = world.split(is_at_an_end ? "ends" : "others");
    if (!is_at_an_end) return;
    constexpr std::size_t m = 4, n = 8400, k = 800;
    const auto in_a = [](std::size_t i, std::size_t l) { return Number((i + l) % 5, l % 3); };
    const auto in_b = [](std::size_t l, std::size_t j) { return Number((l * l + j) % 7, j % 2); };
    const auto a = ends.array<Number, 2>("a", {m, k}), b = ends.array<Number, 2>("b", {k, n});
    set_own(a, in_a);
    set_own(b, in_b);
    for (const Home home : {Home::tiled, Home::blocked}) {
      const auto c = ends.array<Number, 2>("c", {m, n}, {.home = home});
      fill(c, 1);
      multiply(2, a, b, 3, c);
      for (std::size_t j = ends.rank(); j < n; j += 13) {
        Number sum = 3;
        for (std::size_t l = 0; l < k; ++l) sum += 2.0F * in_a(j % m, l) * in_b(l, j);
        EXPECT_EQ(c.get({j % m, j}), sum) << j;
      }
    }
  });
}

TEST(Algebra, MovesNothingBetweenDomainsWhereLayoutsAgree) {
  const Scratch scratch;
  std::string folder = scratch / "traces";
  folder.resize(4096);
  MPI_Bcast(folder.data(), static_cast<int>(folder.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  folder.resize(folder.find('\0'));
  int rank = -1, domains = 0;
  on_compute_ranks(
      [&](Runtime& runtime) {
        const Group world = runtime.world();
        rank = world.rank();
        domains = world.allreduce(world.split(Locality::domain).leads() ? 1 : 0);
        for (const Layout<2>& layout : {Layout<2>{},
                                        {.home = Home::tiled},
                                        {.block = {7, 50}},
                                        {.block = {16, 16}, .home = Home::cyclic},
                                        {.home = Home::first}}) {
          const auto a = world.array<double, 2>("a", {200, 120}, layout),
                     b = world.array<double, 2>("b", {200, 120}, layout);
          const Box<2> box{{3, 190}, {20, 101}};
          fill(a, 2);
          copy(a, b);
          scale(b.patch(box), 2);
          add(1, a.patch(box), 1, b.patch(box), a.patch(box));
          EXPECT_EQ(dot(a, b), 4 * 200 * 120 + 20 * 187 * 81);
        }
        copy(world.array<double, 2>("rows", {200, 120}),
             world.array<double, 2>("first", {200, 120}, {.home = Home::first}));
      },
      "trace=" + folder);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    const TraceSummary trace = read_trace_summary({folder});
    for (const char* name : {"a", "b"}) {
      EXPECT_GT(trace.object(name).bytes, 5 * 200 * 120 * sizeof(double)) << name;
      EXPECT_EQ(trace.object(name).moved_bytes, 0) << name;
    }
    EXPECT_EQ(trace.object("rows").moved_bytes > 0, domains > 1);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace
}  // namespace plenum::test
