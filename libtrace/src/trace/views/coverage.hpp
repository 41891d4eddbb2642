#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace plenum::trace {

/// The union of spans that come in any order, in bounded memory.
class Coverage {
 public:
  explicit Coverage(std::size_t room = 256) : room_(room) {}

  /// Calls gain(from_ns, to_ns) for each part of the span that no earlier one covered. Among old spans, which have been
  /// joined, such a part may be misplaced.
  template <class Gain>
  void add(std::int64_t from_ns, std::int64_t to_ns, Gain gain) {
    std::int64_t time = from_ns;
    for (auto next = stretches_.upper_bound(time); time < to_ns;) {
      if (next == stretches_.end() || time < next->second.from_ns) {
        const std::int64_t end = next == stretches_.end() ? to_ns : std::min(to_ns, next->second.from_ns);
        gain(time, end);
        stretches_.emplace_hint(next, end, Stretch{time, 0});
        time = end;
        continue;
      }
      auto& [last_ns, stretch] = *next++;
      const std::int64_t end = std::min(to_ns, last_ns);
      const double part = static_cast<double>(end - time) / static_cast<double>(last_ns - stretch.from_ns);
      const auto filled =
          std::min(static_cast<std::int64_t>(part * static_cast<double>(stretch.gaps_ns)), stretch.gaps_ns);
      if (filled > 0) gain(time, time + filled);
      stretch.gaps_ns -= filled;
      time = end;
    }
    if (stretches_.size() > room_) join_old_ones();
  }

 private:
  struct Stretch {
    std::int64_t from_ns;
    std::int64_t gaps_ns;  // within it
  };

  void join_old_ones() {
    auto first = stretches_.begin();
    for (std::size_t pairs = stretches_.size() / 4; pairs > 0; --pairs) {
      Stretch& second = std::next(first)->second;
      second = {first->second.from_ns, first->second.gaps_ns + (second.from_ns - first->first) + second.gaps_ns};
      first = std::next(stretches_.erase(first));
    }
  }

  std::size_t room_;
  std::map<std::int64_t, Stretch> stretches_;  // disjoint, by their ends
};

}  // namespace plenum::trace
