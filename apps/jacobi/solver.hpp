#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <plenum/dsm.hpp>
#include <utility>

#include "common/threads.hpp"
#include "jacobi/stencil.hpp"

namespace plenum::jacobi {

/// Jacobi's iteration on two shared grids, of which each thread of each rank computes its share of rows. Every call is
/// collective.
class Solver {
 public:
  Solver(Group group, std::size_t size, std::size_t threads = 1)
      : group_(std::move(group)),
        threads_(threads),
        size_(size),
        current_(group_.array<double, 2>("even", {size, size})),
        next_(group_.array<double, 2>("odd", {size, size})),
        mine_(current_.local_range()) {
    threads_.share(mine_.begin, mine_.end, [this](std::size_t begin, std::size_t end) {
      const auto start = current_.write(box({begin, end}));
      initialise(rows(start, {begin, end}), begin, end, size_);
    });
    group_.barrier();
  }

  void step() {
    threads_.share(mine_.begin, mine_.end, [this](std::size_t begin, std::size_t end) {
      const Range with_neighbours(std::max<std::size_t>(begin, 1) - 1, std::min(end + 1, size_));
      const auto from = current_.read(box(with_neighbours));
      const auto to = next_.write(box({begin, end}));
      relax(rows(from, with_neighbours), rows(to, {begin, end}), begin, end, size_);
    });
    group_.barrier();
    std::swap(current_, next_);
  }

  const Array<double, 2>& grid() const { return current_; }

  /// Whether the grid is what a serial sweep gives after `iterations`.
  bool verify(std::size_t iterations) const {
    const auto result = current_.read(box(mine_));
    const bool matches = matches_serial_sweep(rows(result, mine_), mine_.begin, mine_.end, size_, iterations);
    return group_.allreduce(matches ? 0 : 1) == 0;
  }

  /// The sum of the grid, taken row by row so that its bits do not depend on the number of ranks.
  double checksum() const {
    const auto sums = group_.array<double>("row_sums", size_);
    {
      const auto grid = current_.read(box(mine_));
      const auto out = sums.write(mine_);
      for (std::size_t i = mine_.begin; i < mine_.end; ++i)
        out(i) = std::accumulate(&grid(i, 0), &grid(i, 0) + size_, 0.0);
    }
    group_.barrier();
    const auto all = sums.read({0, size_});
    return std::accumulate(all.data(), all.data() + size_, 0.0);
  }

 private:
  Box<2> box(Range range) const { return {range, {0, size_}}; }

  template <class T>
  static Rows<T> rows(const View<T, 2>& view, Range range) {
    return {view.data(), range.begin, view.stride(0)};
  }

  Group group_;
  app::Threads threads_;
  std::size_t size_;
  Array<double, 2> current_;
  Array<double, 2> next_;
  Range mine_;
};

}  // namespace plenum::jacobi
