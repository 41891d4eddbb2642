#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fock/kernel.hpp"
#include "gups/stream.hpp"
#include "harness.hpp"
#include "heat/kernel.hpp"
#include "once.hpp"
#include "operations.hpp"
#include "page_rank.hpp"

/// Whole programs. Each contender gives a class that does the work; the sizes, timing and checks are shared.
namespace plenum::bench {

/// Solver has step() and verify(steps).
template <class Solver, class... Arguments>
void time_steps(const Harness& harness, const std::string& name, const Arguments&... arguments) {
  if (!harness.wants(name)) return;
  Solver solver(arguments...);
  std::size_t steps = 0;
  harness.time_loop(name, [&](std::size_t count) {
    for (std::size_t k = 0; k < count; ++k) solver.step();
    steps += count;
  });
  harness.check(name, solver.verify(steps));
}

/// Jacobi is made from `arguments` and the size.
template <class Jacobi, class... Arguments>
void time_jacobi(const Harness& harness, const Arguments&... arguments) {
  for (const std::size_t size : {2048, 256})
    time_steps<Jacobi>(harness, "Jacobi " + std::to_string(size) + "², a step", arguments..., size);
}

/// One rank's half of a cube that is cut along an axis.
inline heat::Block half_of_cube(std::size_t size, std::size_t axis, std::size_t rank) {
  heat::Block block{size, {}, {size, size, size}};
  block.begin[axis] = rank * size / 2;
  block.extents[axis] = size / 2;
  return block;
}

/// Heat is made from `arguments`, the size and the axis.
template <class Heat, class... Arguments>
void time_heat(const Harness& harness, const Arguments&... arguments) {
  for (const std::size_t size : {96, 256}) {
    for (const std::size_t axis : {0, 1, 2}) {
      const std::string name =
          "heat " + std::to_string(size) + "³, cut along axis " + std::to_string(axis) + ", a step";
      time_steps<Heat>(harness, name, arguments..., size, axis);
    }
  }
}

/// Builder is made from `arguments` and the basis. It has prepare(round), build() and count_wrong(round).
template <class Builder, class... Arguments>
void time_fock(const Harness& harness, const Arguments&... arguments) {
  for (const auto& [name, basis] : {std::pair("Fock, short tasks", fock::Basis{16, 9}),
                                    std::pair("Fock, uneven long tasks", fock::Basis{8, 9, 4})}) {
    if (!harness.wants(name)) continue;
    Builder builder(arguments..., basis);
    std::size_t round = 0;
    harness.time_batches(
        name, basis.tasks(), [&] { builder.prepare(++round); }, [&] { builder.build(); });
    harness.check(name, builder.count_wrong(round) == 0);
  }
}

/// For a peer that has the whole matrix of sums.
inline std::size_t count_wrong_in(const std::vector<double>& sums, const fock::Basis& basis, std::size_t round) {
  const std::size_t n = basis.size();
  std::vector<double> transposed(n * n);
  for (std::size_t at = 0; at < n * n; ++at) transposed[at] = sums[at % n * n + at / n];
  return fock::count_wrong(basis, round, 0, n, sums.data(), transposed.data());
}

inline constexpr const char* page_rank_case = "PageRank, 2¹⁸ vertices, a step";

inline constexpr std::size_t table_words = std::size_t{1} << 20U;

/// RandomAccess with sums in place of exclusive-ors, which Global Arrays lacks. Table starts at zero, half on each
/// rank, and has add(indices, values), barrier() and own_half().
template <class Table, class... Arguments>
void time_gups(const Harness& harness, const Arguments&... arguments) {
  const std::string name = "GUPS, an update";
  if (!harness.wants(name)) return;
  Table table(arguments...);
  // An eighth of the standard stream, so that the slowest contender can repeat it.
  constexpr std::size_t share = table_words / 16;
  const auto for_each_batch = [](std::size_t rank, const auto& apply) {
    std::vector<Word> addends(gups::look_ahead);
    gups::for_each_batch(rank * table_words / 2 + share, rank * table_words / 2 + 2 * share, table_words,
                         [&](std::span<const std::size_t> indices, std::span<const std::uint64_t> values) {
                           for (std::size_t k = 0; k < values.size(); ++k)
                             addends[k] = static_cast<Word>(values[k] >> 40U);
                           apply(indices, std::span<const Word>(addends));
                         });
  };

  Word passes = 0;
  harness.time_batches(
      name, 2 * gups::updates_per_element * share, [&] { ++passes; },
      [&] {
        for_each_batch(harness.rank(), [&](auto indices, auto values) { table.add(indices, values); });
        table.barrier();
      });

  std::vector<Word> expected(table_words);
  for (const std::size_t rank : {0, 1}) {
    for_each_batch(rank, [&](auto indices, auto values) {
      for (std::size_t k = 0; k < indices.size(); ++k) expected[indices[k]] += passes * values[k];
    });
  }
  const std::vector<Word> half = table.own_half();
  harness.check(name, std::equal(half.begin(), half.end(), expected.begin() + harness.rank() * table_words / 2));
}

inline constexpr int matrix_size = 512;
inline constexpr int tile_size = 32;
inline constexpr int tiles = matrix_size / tile_size;

/// A task computes one tile of C from a row of A's tiles and a column of B's. Product has fill(value), which sets the
/// rank's own rows of A and B to value(row) and of C to zero, multiply(), and own_sum() of C.
template <class Product, class... Arguments>
void time_matmul(const Harness& harness, const Arguments&... arguments) {
  const std::string name = "matmul 512², tiles of 32²";
  if (!harness.wants(name)) return;
  Product product(arguments...);
  // Two fills, for the reason that Rewriter gives.
  const auto prepare = [&] {
    product.fill([](std::size_t) { return -1.0; });
    product.fill([](std::size_t row) { return static_cast<double>(row); });
  };
  harness.time_batches(name, 1, prepare, [&] { product.multiply(); });

  constexpr double n = matrix_size;
  const double own_rows = n / 2 * (harness.rank() * n / 2 + (n / 2 - 1) / 2);
  harness.check(name, product.own_sum() == own_rows * n * n * (n - 1) / 2);
}

}  // namespace plenum::bench
