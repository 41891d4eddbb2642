#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace plenum::sched {

/// A length of time, or a moment counted from any start.
using Time = std::chrono::nanoseconds;
inline constexpr Time never = Time::max();

inline double in_seconds(Time time) { return std::chrono::duration<double>(time).count(); }

/// A worker reports once it has computed for this long.
inline constexpr Time slice_time = std::chrono::milliseconds(4);

enum class Policy : std::uint8_t { static_, self, guided, factoring, adaptive };
constexpr Policy last_of(Policy /*tag*/) { return Policy::adaptive; }
inline constexpr std::array policy_names{"static", "self", "guided", "factoring", "adaptive"};

/// A pool's options.
struct Settings {
  Policy policy = Policy::adaptive;
  std::uint64_t min_chunk = 1;
  bool duplicates = false, overlap = false, resumable = false;
  std::uint32_t attempts = 3;
  Time task_timeout{};  ///< zero for none

  auto fields() { return std::tie(policy, min_chunk, duplicates, overlap, resumable, attempts, task_timeout); }
  friend bool operator==(const Settings&, const Settings&) = default;
};

/// Throws UsageError for an unknown key or a bad value.
Settings parse_settings(std::string_view text);

}  // namespace plenum::sched
