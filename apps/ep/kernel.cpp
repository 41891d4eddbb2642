#include "ep/kernel.hpp"

#include <algorithm>
#include <cmath>

namespace plenum::ep {
namespace {

constexpr unsigned log_batch_pairs = 15;

// x <- 5^13 x mod 2^46. Products may wrap at 2^64, which is a multiple of the modulus.
class Stream {
 public:
  explicit Stream(std::uint64_t skipped) {
    for (std::uint64_t factor = multiplier; skipped != 0; skipped >>= 1U, factor *= factor) {
      if ((skipped & 1U) != 0) state_ *= factor;
    }
  }

  // Uniform between -1 and 1.
  double next() {
    state_ = state_ * multiplier & mask;
    return static_cast<double>(state_) * 0x1p-45 - 1;
  }

 private:
  static constexpr std::uint64_t multiplier = 1220703125;
  static constexpr std::uint64_t mask = (std::uint64_t{1} << 46U) - 1;

  std::uint64_t state_ = 271828183;
};

}  // namespace

Tally operator+(Tally left, const Tally& right) {
  left.sum_x += right.sum_x;
  left.sum_y += right.sum_y;
  for (std::size_t ring = 0; ring < left.counts.size(); ++ring) left.counts[ring] += right.counts[ring];
  return left;
}

Tally tally_batch(std::size_t batch) {
  constexpr std::uint64_t pairs = std::uint64_t{1} << log_batch_pairs;
  Stream stream(2 * pairs * batch);
  Tally tally;
  for (std::uint64_t pair = 0; pair < pairs; ++pair) {
    const double u = stream.next();
    const double v = stream.next();
    const double t = u * u + v * v;
    if (t > 1) continue;
    const double scale = std::sqrt(-2 * std::log(t) / t);
    const double x = u * scale;
    const double y = v * scale;
    tally.sum_x += x;
    tally.sum_y += y;
    ++tally.counts.at(static_cast<std::size_t>(std::max(std::abs(x), std::abs(y))));
  }
  return tally;
}

std::size_t ProblemClass::batches() const { return std::size_t{1} << (log_pairs - log_batch_pairs); }

bool ProblemClass::accepts(const Tally& tally) const {
  constexpr double tolerance = 1e-8;
  return std::abs(tally.sum_x / sum_x - 1) <= tolerance && std::abs(tally.sum_y / sum_y - 1) <= tolerance;
}

}  // namespace plenum::ep
