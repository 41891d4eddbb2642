#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

/// The "embarrassingly parallel" kernel of the NAS Parallel Benchmarks: Gaussian pairs from one random stream.
namespace plenum::ep {

/// The sums of the accepted pairs, and how many fell in each square ring around the origin.
struct Tally {
  double sum_x = 0;
  double sum_y = 0;
  std::array<std::uint64_t, 10> counts{};
};

Tally operator+(Tally left, const Tally& right);

/// Tallies one batch of the stream, which can start anywhere.
Tally tally_batch(std::size_t batch);

/// A size of the problem, and its published signed sums.
struct ProblemClass {
  std::size_t batches() const;
  bool accepts(const Tally& tally) const;

  std::string_view name;
  unsigned log_pairs;
  double sum_x;
  double sum_y;
};

inline constexpr std::array<ProblemClass, 4> classes{{
    {"S", 24, -3247.834652034740, -6958.407078382297},
    {"W", 25, -2863.319731645753, -6320.053679109499},
    {"A", 28, -4295.875165629892, -15807.32573678431},
    {"B", 30, 40338.15542441498, -26606.69192809235},
}};

}  // namespace plenum::ep
