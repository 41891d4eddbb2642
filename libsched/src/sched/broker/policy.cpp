#include "sched/broker/policy.hpp"

#include "base/even_split.hpp"

#include <algorithm>
#include <cmath>

namespace plenum::sched {
namespace {

/// A first chunk is this many times smaller than an even share, which a worker ten times slower can still finish.
constexpr std::uint64_t first_chunk_divisor = 16;
/// A chunk shorter than this would be over before the next one could arrive.
constexpr double shortest_chunk_seconds = 200e-6;
/// Chunks grow towards that length by this factor, in case only the first tasks were quick.
constexpr double chunk_growth = 8;

}  // namespace

std::uint64_t Chunker::next(std::uint64_t unassigned, std::uint64_t workers, const Pace& pace) {
  if (round_left_ == 0) {
    round_size_ = divide_up(unassigned, policy_ == Policy::static_ ? workers : 2 * workers);
    round_left_ = round_size_ * workers;
  }
  std::uint64_t size = round_size_;
  if (policy_ == Policy::self) size = 1;
  if (policy_ == Policy::guided) size = divide_up(unassigned, workers);
  if (policy_ == Policy::adaptive) size = adapt(unassigned, workers, pace);
  size = std::min(std::max(size, least_), unassigned);
  round_left_ -= std::min(round_left_, size);
  return size;
}

std::uint64_t Chunker::adapt(std::uint64_t unassigned, std::uint64_t workers, const Pace& pace) const {
  if (pace.speed <= 0) return divide_up(unassigned, first_chunk_divisor * workers);
  const double weight = pace.speed < 2 * pace.mean_speed ? pace.speed / pace.mean_speed : 2;
  const double share = static_cast<double>(unassigned) / static_cast<double>(2 * workers) * weight;
  const double floor = std::min(pace.speed * shortest_chunk_seconds, chunk_growth * static_cast<double>(pace.tasks));
  return static_cast<std::uint64_t>(std::min(std::ceil(std::max(share, floor)), static_cast<double>(unassigned)));
}

}  // namespace plenum::sched
