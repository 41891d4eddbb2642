#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "trace/model/summary.hpp"

namespace plenum::trace {

constexpr double to_seconds(std::int64_t ns) { return static_cast<double>(ns) / 1e9; }

/// "3" for a compute rank and "s0" for a server, as --rank takes them.
std::string rank_label(std::int32_t rank);

/// Numbers a trace's ranks densely, servers first. Ranks that only damaged rows name share the slot `size()`, so an
/// array by slot needs `size() + 1` entries.
class RankSlots {
 public:
  explicit RankSlots(const Summary& summary);

  std::size_t size() const { return ranks_.size(); }
  /// The first slot of a compute rank.
  std::size_t servers() const { return servers_; }
  /// The number of domains with a compute rank.
  std::size_t domains() const { return domains_; }
  std::int32_t rank(std::size_t slot) const { return ranks_[slot]; }
  /// Negative for a worker that joined from outside every domain.
  std::int32_t domain(std::size_t slot) const { return domain_of_[slot]; }

  /// The most threads that the rank had at one time.
  std::uint32_t threads(std::size_t slot) const { return slot < threads_.size() ? threads_[slot] : 1; }
  /// The number of ranks with more than one.
  std::size_t threaded() const {
    return static_cast<std::size_t>(std::ranges::count_if(threads_, [](std::uint32_t count) { return count > 1; }));
  }

  std::size_t of(std::int32_t rank) const {
    const auto guess = static_cast<std::size_t>(std::int64_t{rank} + static_cast<std::int64_t>(servers_));
    return guess < ranks_.size() && ranks_[guess] == rank ? guess : search(rank);
  }

 private:
  std::size_t search(std::int32_t rank) const;

  std::vector<std::int32_t> ranks_;
  std::vector<std::int32_t> domain_of_;
  std::vector<std::uint32_t> threads_;
  std::size_t servers_ = 0;
  std::size_t domains_ = 0;
};

/// Equal intervals that cover the times from `from_ns` to `to_ns`. Times outside count for the nearest one.
class TimeBins {
 public:
  TimeBins(std::int64_t from_ns, std::int64_t to_ns, std::int64_t width_ns);
  /// At most `count` intervals of a round width.
  static TimeBins at_most(std::size_t count, std::int64_t from_ns, std::int64_t to_ns);

  std::size_t size() const { return size_; }
  std::int64_t from_ns() const { return from_; }
  std::int64_t to_ns() const { return to_; }
  std::int64_t width_ns() const { return width_; }
  std::int64_t begin_ns(std::size_t bin) const { return from_ + static_cast<std::int64_t>(bin) * width_; }
  std::int64_t clamp(std::int64_t time_ns) const { return std::clamp(time_ns, from_, to_); }

  std::size_t of(std::int64_t time_ns) const {
    const std::int64_t time = clamp(time_ns);
    if (time < begin_ns(last_) || time - begin_ns(last_) >= width_)
      last_ = std::min<std::size_t>((time - from_) / width_, size_ - 1);
    return last_;
  }

  /// Calls add(bin, nanoseconds) for each interval's part of the span.
  template <class Add>
  void spread(std::int64_t from_ns, std::int64_t to_ns, Add add) const {
    const std::int64_t end = clamp(to_ns);
    for (std::int64_t time = clamp(from_ns); time < end;) {
      const std::size_t bin = of(time);
      const std::int64_t next = std::min(end, begin_ns(bin + 1));
      add(bin, next - time);
      time = next;
    }
  }

 private:
  std::int64_t from_;
  std::int64_t to_;
  std::int64_t width_;
  std::size_t size_;
  mutable std::size_t last_ = 0;  // rows come nearly in order of time, so this spares most divisions
};

}  // namespace plenum::trace
