#pragma once

#include "dsm/common/job.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace plenum::dsm {

/// When a snapshot is due: at even times, before the journal outgrows it, and once more shortly before the job's time
/// limit.
class Schedule {
 public:
  /// `bytes` are those of one domain's part.
  Schedule(Clock::time_point now, Clock::duration every, std::optional<Clock::time_point> limit, std::uint64_t bytes)
      : every_(every), most_journalled_(2 * bytes + (std::uint64_t{256} << 20)), taken_(now), offered_(now) {
    if (!limit) return;
    constexpr std::chrono::nanoseconds slow_byte(20);
    last_call_ = *limit - std::min<Clock::duration>((*limit - now) / 8, std::chrono::minutes(1)) -
                 static_cast<std::int64_t>(bytes) * slow_byte;
  }

  /// For each offer. The next is taken to be as far off as the last.
  bool is_due(Clock::time_point now, std::uint64_t journalled) {
    is_last_call_ = last_call_ && now + (now - std::exchange(offered_, now)) >= *last_call_;
    return is_last_call_ || now - taken_ >= every_ || journalled > most_journalled_;
  }
  void note_snapshot(Clock::time_point now) {
    taken_ = now;
    if (is_last_call_) last_call_.reset();
  }

 private:
  Clock::duration every_;
  std::uint64_t most_journalled_;
  Clock::time_point taken_, offered_;
  std::optional<Clock::time_point> last_call_;
  bool is_last_call_ = false;
};

}  // namespace plenum::dsm
