#pragma once

#include "common/threads.hpp"
#include "heat/kernel.hpp"

#include <plenum/dsm.hpp>

#include <bit>
#include <cstdint>
#include <utility>

namespace plenum::heat {

/// The cube, cut evenly into this many shares along each axis.
inline Layout<3> cut_into(const Triple& shares, std::size_t size) {
  Layout<3> layout;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t share = 1; share < shares[axis]; ++share) layout.cuts[axis].push_back(size * share / shares[axis]);
  }
  return layout;
}

/// Steps between two shared cubes. Each rank computes its share in place, and gets the faces around it. Every call is
/// collective.
class Solver {
 public:
  Solver(Group group, std::size_t size, const Layout<3>& layout, std::size_t threads = 1)
      : group_(std::move(group)),
        threads_(threads),
        current_(group_.array<double, 3>("even", {size, size, size}, layout)),
        next_(group_.array<double, 3>("odd", {size, size, size}, layout)),
        mine_(current_.local_box()),
        block_{size,
               {mine_[0].begin, mine_[1].begin, mine_[2].begin},
               {mine_[0].size(), mine_[1].size(), mine_[2].size()}},
        halo_(block_) {
    {
      const auto start = current_.write(mine_);
      initialise(block_, start.data());
    }
    group_.barrier();
  }

  void step() {
    halo_.for_each_face([this](std::size_t axis, std::size_t side, std::vector<double>& values) {
      current_.get(box_of(block_.face(axis, side)), values);
    });
    if (block_.points() > 0) {
      const auto from = current_.read(mine_);
      const auto to = next_.write(mine_);
      threads_.share(0, block_.extents[0], [&](std::size_t first, std::size_t last) {
        relax(block_, from.data(), halo_, to.data(), first, last);
      });
    }
    group_.barrier();
    std::swap(current_, next_);
  }

  const Array<double, 3>& grid() const { return current_; }

  /// The greatest error of any point after `steps`.
  double error(std::size_t steps) const {
    const auto result = current_.read(mine_);
    return group_.allreduce(error_after(steps, block_, result.data()), Op::max);
  }
  bool verify(std::size_t steps) const { return error(steps) < tolerance; }

  /// The sum of the points' bits, which is the same however the cube is cut.
  std::uint64_t checksum() const {
    const auto result = current_.read(mine_);
    std::uint64_t sum = 0;
    for (const double value : std::span(result.data(), block_.points())) sum += std::bit_cast<std::uint64_t>(value);
    return group_.allreduce(sum);
  }

 private:
  static Box<3> box_of(const Block& block) {
    const auto range = [&](std::size_t axis) {
      return Range(block.begin[axis], block.begin[axis] + block.extents[axis]);
    };
    return {range(0), range(1), range(2)};
  }

  Group group_;
  app::Threads threads_;
  Array<double, 3> current_, next_;
  Box<3> mine_;
  Block block_;
  Halo halo_;
};

}  // namespace plenum::heat
