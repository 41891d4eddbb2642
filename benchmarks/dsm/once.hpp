#pragma once

#include "common/verdict.hpp"
#include "harness.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

/// Data that is touched once. Each contender gives a Matrix of `side` by `side` doubles, half of whose rows are each
/// rank's. It has access(use), which shows `use` the rank's own rows, barrier(), get(patch, out), and add(patch,
/// values), which returns once they are at their home. Each case makes a new one, and no call touches a part that an
/// earlier call has.
namespace plenum::bench {

inline constexpr int side = 4096;

struct Patch {
  int row, column, rows, columns;
};

inline double value_at(int row, int column) { return row * side + column; }

template <class Matrix>
void fill(const Harness& harness, Matrix& matrix) {
  matrix.access([&](double* own) { std::iota(own, own + side / 2 * side, value_at(harness.rank() * side / 2, 0)); });
  matrix.barrier();
}

/// Of the other rank's rows, in no order. Each has 4 KiB to itself, or is a tile.
inline std::vector<Patch> patches_of(int rank, int rows, int columns) {
  std::vector<Patch> patches;
  for (int row = 0; row < side / 2; row += rows) {
    for (int column = 0; column < side; column += columns == 1 ? 512 : columns)
      patches.push_back({(1 - rank) * side / 2 + row, column, rows, columns});
  }
  std::ranges::shuffle(patches, std::mt19937(1));
  return patches;
}

inline bool has_corners_of(const Patch& patch, const std::vector<double>& values) {
  return values.front() == value_at(patch.row, patch.column) &&
         values.back() == value_at(patch.row + patch.rows - 1, patch.column + patch.columns - 1);
}

/// Times use(patch) on rank 0, for each of the patches.
template <class Use>
void time_each(const Harness& harness, const std::string& name, const std::vector<Patch>& patches, const Use& use) {
  constexpr std::size_t batches = 8;
  auto next = patches.begin();
  harness.time_each_once(name, batches, patches.size() / batches, [&] {
    if (harness.rank() == 0)
      std::for_each_n(std::exchange(next, next + patches.size() / batches), patches.size() / batches, use);
  });
}

template <class Matrix, class... Arguments>
void time_gets_once(const Harness& harness, const std::string& what, int rows, int columns, Arguments&... arguments) {
  const std::string name = "get " + what + ", once";
  if (!harness.wants(name)) return;
  Matrix matrix(arguments...);
  fill(harness, matrix);
  std::vector<double> values(static_cast<std::size_t>(rows) * columns);
  bool right = true;
  time_each(harness, name, patches_of(0, rows, columns), [&](const Patch& patch) {
    matrix.get(patch, values);
    right &= has_corners_of(patch, values);
  });
  harness.check(name, right);
}

template <class Matrix, class... Arguments>
void time_accumulates_once(const Harness& harness, Arguments&... arguments) {
  const std::string name = "accumulate a 64² tile, once";
  if (!harness.wants(name)) return;
  Matrix matrix(arguments...);
  fill(harness, matrix);
  std::vector<double> ones(std::size_t{64} * 64, 1);
  time_each(harness, name, patches_of(0, 64, 64), [&](const Patch& patch) { matrix.add(patch, ones); });
  bool right = true;
  matrix.access([&](const double* own) {
    for (int at = 0; at < side / 2 * side; ++at)
      right &= own[at] == value_at(harness.rank() * side / 2, at) + harness.rank();
  });
  harness.check(name, right);
}

/// Both ranks compute for 2 to 8 ms before each get. The figure is the mean time of the gets.
template <class Matrix, class... Arguments>
void time_gets_from_busy_home(const Harness& harness, Arguments&... arguments) {
  const std::string name = "get a 64² tile from a home that computes";
  if (!harness.wants(name)) return;
  Matrix matrix(arguments...);
  fill(harness, matrix);
  std::vector<Patch> patches = patches_of(harness.rank(), 64, 64);
  patches.resize(60);
  std::mt19937 random(harness.rank());
  std::vector<double> values(std::size_t{64} * 64);
  bool right = true;
  double seconds = 0;
  for (const Patch& patch : patches) {
    const double work = std::uniform_real_distribution(2e-3, 8e-3)(random);
    for (const app::Stopwatch computing; computing.seconds() < work;) {
    }
    const app::Stopwatch getting;
    matrix.get(patch, values);
    seconds += getting.seconds();
    right &= has_corners_of(patch, values);
  }
  harness.report(name, seconds / static_cast<double>(patches.size()));
  harness.check(name, right);
}

template <class Matrix, class... Arguments>
void time_data_touched_once(const Harness& harness, Arguments&... arguments) {
  time_gets_once<Matrix>(harness, "8 B", 1, 1, arguments...);
  time_gets_once<Matrix>(harness, "a 64² tile", 64, 64, arguments...);
  time_gets_once<Matrix>(harness, "1 MiB", 32, side, arguments...);
  time_accumulates_once<Matrix>(harness, arguments...);
  time_gets_from_busy_home<Matrix>(harness, arguments...);
}

}  // namespace plenum::bench
