#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/output/json_writer.hpp"
#include "trace/report/task_set.hpp"

namespace plenum::trace {

/// A pool, and the number of one of its runs.
using PoolRun = std::pair<std::uint32_t, std::uint64_t>;
using TasksByRank = std::map<std::int32_t, TaskSet>;

/// Writes [count, "ranges"].
void write_tasks(JsonWriter& json, const TaskSet& tasks);
/// Writes a list of [rank, count, "ranges"].
void write_tasks(JsonWriter& json, const TasksByRank& tasks);

/// The tasks that workers held when they were lost, and who then ran them.
class Losses {
 public:
  static constexpr KindSet kinds = kinds_of(Kind::chunk_lost);
  static constexpr ColumnSet columns =
      column::time_ns | column::kind | column::object | column::offset | column::bytes | column::span | column::peer;

  /// Needs all losses before the first redo(), since a broker's rows may come later than a worker's.
  void add(const EventTable& table);
  /// Notes which lost tasks a row of kind `chunk` ran, and returns them by the worker that had lost them.
  TasksByRank redo(const Event& chunk);
  /// Writes `losses`, and says in `aggregated` what it has left out.
  void write(JsonWriter& json, std::vector<std::string>& aggregated) const;

 private:
  struct Loss {
    std::int64_t time_ns = 0;
    TaskSet tasks{};
    TasksByRank redone{};
  };

  std::map<PoolRun, std::map<std::int32_t, Loss>> losses_;  // and then by worker
  std::size_t size_ = 0;
  bool full_ = false;
};

}  // namespace plenum::trace
