#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "trace/diagnose/run_facts.hpp"
#include "trace/model/event_table.hpp"

namespace plenum::trace {

/// A row about an array or a mutex.
struct Touch {
  std::int64_t time_ns;
  std::int64_t duration_ns;
  std::uint64_t offset;
  std::uint64_t span;
  std::uint32_t count;
  std::int32_t stride;
  std::uint32_t slot;
  std::uint32_t epoch;  // how often the rank had synchronised
  Kind kind;
  Reach reach;
  std::uint32_t thread = 0;
  std::uint32_t site = no_object;
  std::int64_t task = no_task;
};

/// One object's rows from the start of one part of the run, with none missing in between.
struct Excerpt {
  std::vector<Touch> touches;
  std::uint64_t rows = 0;  // in the whole part
  std::int64_t before_ns = std::numeric_limits<std::int64_t>::max();

  /// How many rows each touch stands for.
  double scale() const { return static_cast<double>(rows) / static_cast<double>(touches.size()); }
};

/// Keeps the rows that must be replayed in order of time, in bounded memory. When they do not all fit, the excerpts
/// that are longest for their object's weight lose their ends, and stand for the rest of their part of the run.
class Excerpts {
 public:
  static constexpr std::size_t parts = 8;
  static constexpr std::size_t default_room = 1'000'000;

  explicit Excerpts(const RunFacts& facts, std::size_t room = default_room);

  void add(const EventTable& table);
  /// Sorts each excerpt by time.
  void finish();

  /// The object's excerpts in order of time, or none if at most one party uses it or none writes it.
  std::span<const Excerpt> of(std::uint32_t object) const;
  bool shortened() const { return shortened_; }

 private:
  void make_room();

  const RunFacts& facts_;
  std::size_t room_;
  TimeBins bins_;
  std::vector<std::vector<Excerpt>> excerpts_;  // by object
  std::vector<double> weights_;                 // by object: its largest share of all calls, bytes or waiting
  std::vector<std::uint32_t> epochs_;           // by slot
  std::size_t kept_ = 0;
  bool shortened_ = false;
};

}  // namespace plenum::trace
