#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace plenum::trace {

/// A busy or virtual machine can stop any rank for a while, unseen, but hardly for this long.
inline constexpr double longest_stall_seconds = 0.25;

/// Adds up delays of one sort, leaving out what stalls of the machine could explain.
class Delays {
 public:
  /// `weight` is the number of delays that this one stands for.
  void add(double seconds, double weight) { delays_.push_back({seconds, weight}); }

  /// The sum, with short delays cut down to a length that is no rarity: one time in ten and at least three times, or
  /// else a dozen times.
  double steady_sum() {
    double cap = 0;
    if (const std::size_t rare = std::clamp<std::size_t>(delays_.size() / 10, 2, 11); rare < delays_.size()) {
      const auto usual = delays_.begin() + static_cast<std::ptrdiff_t>(rare);
      std::nth_element(delays_.begin(), usual, delays_.end(), [](Delay a, Delay b) { return a.seconds > b.seconds; });
      cap = std::max(usual->seconds, 0.0);
    }
    double sum = 0;
    for (const auto [seconds, weight] : delays_)
      sum += weight * (seconds >= longest_stall_seconds ? seconds : std::min(seconds, cap));
    return sum;
  }

 private:
  struct Delay {
    double seconds;
    double weight;
  };
  std::vector<Delay> delays_;
};

}  // namespace plenum::trace
