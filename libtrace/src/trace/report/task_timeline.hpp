#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/report/layout.hpp"
#include "trace/report/losses.hpp"

namespace plenum::trace {

/// Chunks on their workers' lanes: each with its tasks and outcome if they are few, and merged over intervals if not.
class TaskTimeline {
 public:
  TaskTimeline(const PageLayout& layout, Losses losses);

  void add(const EventTable& table);
  /// Writes `tasks`, and says in `aggregated` what it has merged.
  void write(JsonWriter& json, std::vector<std::string>& aggregated);

 private:
  enum class Outcome : std::uint8_t { committed, committed_duplicate, superseded, failed, redone };

  struct Bar {
    std::int64_t from_ns = 0;
    std::int64_t to_ns = 0;
    std::uint64_t count = 0;
    // The rest is left empty in a merged bar.
    std::int32_t rank = 0;
    PoolRun run{};
    TaskSet tasks{};
    TaskSet failed{};
    TasksByRank redone{};
  };

  using Bars = std::map<std::tuple<std::size_t, Outcome, std::size_t>, Bar>;  // by lane, outcome and place

  // Of one worker in one run.
  struct Record {
    TaskSet ran, committed, failed;
  };

  Bar& add_bar(Bars& bars, std::int32_t rank, Outcome outcome, std::size_t place, const Event& event) const;
  void add_merged(const Event& event);
  void keep(const Event& event);
  /// One for each chunk, or none if those would not fit the page.
  std::optional<Bars> detailed_bars();
  static void write_bars(JsonWriter& json, const Bars& bars, bool detailed);
  void write_marks(JsonWriter& json, std::vector<std::string>& aggregated) const;
  void write_runs(JsonWriter& json, std::vector<std::string>& aggregated) const;
  /// Workers with no rows of their own share a lane after the last.
  std::size_t lane_of(std::int32_t rank) const;

  const PageLayout& layout_;
  Losses losses_;
  TimeBins bins_;
  Bars merged_;
  bool keeps_rows_ = true;
  std::vector<Event> slices_;
  std::vector<Event> failures_;
  std::map<std::pair<PoolRun, std::int32_t>, Record> records_;
  std::map<std::pair<Kind, std::int32_t>, std::int64_t> marks_;  // when each worker was lost, or first joined
  std::map<PoolRun, std::int64_t> runs_;                         // when the first chunk of each began
  bool has_more_marks_ = false;
  bool has_more_runs_ = false;
};

}  // namespace plenum::trace
