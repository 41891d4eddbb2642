#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/model/summary.hpp"

namespace plenum::trace {

/// Adds up totals that share an object, a rank, a kind and a reach.
class Tally {
 public:
  void add(const Total& total) {
    const std::uint64_t key = key_of(total);
    std::uint32_t& index = recent_[(key * 0x9e3779b97f4a7c15) >> 56];
    if (index >= totals_.size() || key_of(totals_[index]) != key) index = find_or_add(key, total);
    Total& sum = totals_[index];
    sum.count += total.count;
    sum.bytes += total.bytes;
    sum.duration_ns = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum.duration_ns) +
                                                static_cast<std::uint64_t>(total.duration_ns));
  }

  void add(const Event& event) {
    // The `bytes` of the pool's events is a run's number, whose sum would mean nothing.
    const bool has_bytes =
        event.kind <= Kind::copy_free || (event.kind >= Kind::transfer && event.kind <= Kind::counter);
    add(Total{event.object, event.rank, event.kind, event.reach, event.count, has_bytes ? event.bytes * event.count : 0,
              event.duration_ns});
  }

  const std::vector<Total>& totals() const { return totals_; }
  /// Hands the totals over, and starts afresh.
  std::vector<Total> take();

 private:
  static std::uint64_t key_of(const Total& total) {
    return std::uint64_t{total.object} << 32 | static_cast<std::uint32_t>(total.rank) << 8 |
           static_cast<std::uint32_t>(total.kind) << 2 | static_cast<std::uint32_t>(total.reach);
  }
  std::uint32_t find_or_add(std::uint64_t key, const Total& total);

  std::vector<Total> totals_;
  std::unordered_map<std::uint64_t, std::uint32_t> index_;
  std::array<std::uint32_t, 256> recent_{};
};

/// Merges the summaries of files or of managers.
class SummaryMerger {
 public:
  /// Returns the merged index of each of the part's objects.
  std::vector<std::uint32_t> add(const Summary& part);
  void note(std::string problem) { merged_.problems.push_back(std::move(problem)); }
  Summary take();

 private:
  Summary merged_;
  Catalog catalog_;
  Tally tally_;
  std::map<std::int32_t, RankInfo> ranks_;
};

/// Throws Corrupt unless every index and enumerator is in range. `objects` is the size of the table they refer to.
void validate(const ObjectInfo& object);
void validate(const std::vector<Total>& totals, std::size_t objects);
void validate(const EventTable& table, std::size_t objects);
void validate(const Summary& summary);

}  // namespace plenum::trace
