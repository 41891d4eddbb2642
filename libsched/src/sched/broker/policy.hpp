#pragma once

#include "sched/protocol/settings.hpp"

#include <cstdint>

namespace plenum::sched {

/// What is known of the worker that asks for a chunk.
struct Pace {
  std::uint64_t tasks = 0;  ///< that it has run
  double speed = 0;         ///< in tasks a second; 0 until it has run some
  double mean_speed = 0;    ///< of all workers that have
};

/// Sizes the chunks of one set of tasks.
class Chunker {
 public:
  explicit Chunker(const Settings& settings) : policy_(settings.policy), least_(settings.min_chunk) {}

  /// From 1 to `unassigned`, which must not be 0. Neither may `workers`.
  std::uint64_t next(std::uint64_t unassigned, std::uint64_t workers, const Pace& pace);

 private:
  std::uint64_t adapt(std::uint64_t unassigned, std::uint64_t workers, const Pace& pace) const;

  Policy policy_;
  std::uint64_t least_;
  // Static and factoring fix a size for a round: as many tasks as give each worker one such chunk.
  std::uint64_t round_size_ = 0, round_left_ = 0;
};

}  // namespace plenum::sched
