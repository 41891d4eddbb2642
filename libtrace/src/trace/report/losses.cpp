#include "trace/report/losses.hpp"

#include <fmt/format.h>

#include "trace/views/axes.hpp"

namespace plenum::trace {
namespace {

constexpr std::size_t most_losses = 200;

}  // namespace

void write_tasks(JsonWriter& json, const TaskSet& tasks) {
  json.begin_array().value(tasks.size()).value(tasks.text()).end_array();
}

void write_tasks(JsonWriter& json, const TasksByRank& tasks) {
  json.begin_array();
  for (const auto& [rank, own] : tasks) json.begin_array().value(rank).value(own.size()).value(own.text()).end_array();
  json.end_array();
}

void Losses::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const PoolRun run{table.object[i], table.bytes[i]};
    if (const auto known = losses_.find(run); known == losses_.end() || !known->second.contains(table.peer[i])) {
      full_ = size_ == most_losses;
      if (full_) continue;
      ++size_;
    }
    Loss& loss = losses_[run].try_emplace(table.peer[i], Loss{table.time_ns[i]}).first->second;
    loss.tasks.add(table.offset[i], table.span[i]);
  }
}

TasksByRank Losses::redo(const Event& chunk) {
  TasksByRank redone;
  const auto run = losses_.find({chunk.object, chunk.bytes});
  if (run == losses_.end()) return redone;
  for (auto& [worker, loss] : run->second) {
    // A copy that ended before the loss may still be the one that counts.
    if (worker == chunk.rank || (chunk.time_ns < loss.time_ns && !is_duplicate(chunk.peer))) continue;
    TaskSet part = loss.tasks.within(chunk.offset, chunk.span);
    if (part.empty()) continue;
    loss.redone[chunk.rank].add(part);
    redone.emplace(worker, std::move(part));
  }
  return redone;
}

void Losses::write(JsonWriter& json, std::vector<std::string>& aggregated) const {
  constexpr std::size_t most_heirs = 4000;
  json.key("losses").begin_array();
  for (const auto& [run, by_worker] : losses_) {
    for (const auto& [worker, loss] : by_worker) {
      json.begin_object().field("rank", worker).field("seconds", to_seconds(loss.time_ns));
      write_tasks(json.field("pool", run.first).field("run", run.second).key("tasks"), loss.tasks);
      TasksByRank named;
      TaskSet redone;
      for (const auto& [rank, tasks] : loss.redone) {
        if (named.size() < most_heirs / size_) named.emplace(rank, tasks);
        redone.add(tasks);
      }
      write_tasks(json.field("more_ranks", loss.redone.size() - named.size()).key("redone"), named);
      write_tasks(json.key("left"), loss.tasks.without(redone));
      json.end_object();
    }
  }
  json.end_array();
  if (full_) {
    aggregated.push_back(
        fmt::format("The tasks of the first {} losses are followed; plenum-trace tasks counts all.", most_losses));
  }
}

}  // namespace plenum::trace
