#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace plenum::trace {

/// The spans on one track of a viewer, which must nest or be disjoint. They are added in order of their ends.
class Nesting {
 public:
  /// The earliest time, from `start_ns` on, at which the next span may start.
  std::int64_t earliest_start(std::int64_t start_ns) const {
    // Viewers disagree on which of two spans that start together is the outer one.
    for (auto next = first_ending_after(start_ns); next != outermost_.end() && next->start_ns <= start_ns; ++next)
      start_ns = next->end_ns;
    return start_ns;
  }

  /// Needs earliest_start(start_ns) == start_ns.
  void add(std::int64_t start_ns, std::int64_t end_ns) {
    outermost_.erase(first_ending_after(start_ns), outermost_.end());
    outermost_.push_back({start_ns, std::max(end_ns, outermost_.empty() ? end_ns : outermost_.back().end_ns)});
    if (outermost_.size() > most_remembered) forget();
  }

 private:
  static constexpr std::size_t most_remembered = 2048;

  struct Span {
    std::int64_t start_ns;
    std::int64_t end_ns;
  };

  std::vector<Span>::const_iterator first_ending_after(std::int64_t time_ns) const {
    if (outermost_.empty() || outermost_.back().end_ns <= time_ns) return outermost_.end();
    return std::partition_point(outermost_.begin(), outermost_.end(),
                                [&](const Span& span) { return span.end_ns <= time_ns; });
  }

  // Joins the older spans into one. A later span that starts among them then counts as an overlap, which is safe.
  void forget() {
    const auto kept = outermost_.begin() + most_remembered / 2;
    kept->start_ns = outermost_.front().start_ns;
    outermost_.erase(outermost_.begin(), kept);
  }

  std::vector<Span> outermost_;
};

}  // namespace plenum::trace
