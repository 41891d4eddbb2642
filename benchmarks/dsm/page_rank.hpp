#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace plenum::bench {

/// One rank's half of the vertices of a random graph, each with a few edges that lead to it.
class HalfGraph {
 public:
  static constexpr std::size_t vertices = std::size_t{1} << 18U, half = vertices / 2;

  explicit HalfGraph(int rank);

  /// The values start as these. A stale one shows for as long as it takes them to settle, so each step stirs them.
  void initialise(double* own) const;
  void step(std::size_t number, const double* all, double* own) const;
  /// Whether they are what one process gets after `steps`.
  bool verify(std::size_t steps, const double* own) const;

 private:
  int rank_;
  std::vector<std::uint32_t> sources_;
};

}  // namespace plenum::bench
