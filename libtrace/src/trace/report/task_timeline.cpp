#include "trace/report/task_timeline.hpp"

#include <fmt/format.h>

#include <set>

#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

constexpr KindSet verdict_kinds = kinds_of(Kind::chunk_committed, Kind::chunk_superseded, Kind::chunk_failed);
constexpr std::size_t most_bars = 6000;
constexpr std::size_t most_marks = 1000;

// Keeps the earliest time for each key, and returns false if there is no room for a new one.
template <class Key>
bool note_earliest(std::map<Key, std::int64_t>& times, const Key& key, std::int64_t time_ns) {
  if (times.size() == most_marks && !times.contains(key)) return false;
  std::int64_t& earliest = times.try_emplace(key, time_ns).first->second;
  earliest = std::min(earliest, time_ns);
  return true;
}

}  // namespace

TaskTimeline::TaskTimeline(const PageLayout& layout, Losses losses)
    : layout_(layout),
      losses_(std::move(losses)),
      bins_(TimeBins::at_most(std::min<std::size_t>(most_bars / 4 / (layout.bands.size() + 1), 500), 0,
                              layout.summary.end_ns)) {
  constexpr std::uint64_t most_rows = 400'000;
  std::uint64_t rows = 0;
  for (const Total& total : layout.summary.totals)
    rows += contains(verdict_kinds | kinds_of(Kind::chunk), total.kind) ? total.count : 0;
  keeps_rows_ = rows <= most_rows;
}

std::size_t TaskTimeline::lane_of(std::int32_t rank) const {
  const std::size_t slot = layout_.slots.of(rank);
  return slot < layout_.slots.size() ? layout_.bands.of(slot) : layout_.bands.size();
}

void TaskTimeline::add(const EventTable& table) {
  constexpr KindSet changes = kinds_of(Kind::worker_lost, Kind::worker_joined);
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (!contains(verdict_kinds | changes | kinds_of(Kind::chunk), table.kind[i])) continue;
    const Event event = table.row(i);
    if (contains(changes, event.kind)) {
      has_more_marks_ |= !note_earliest(marks_, {event.kind, event.peer}, event.time_ns);
      continue;
    }
    if (event.kind == Kind::chunk)
      has_more_runs_ |= !note_earliest(runs_, {event.object, event.bytes}, event.time_ns - event.duration_ns);
    add_merged(event);
    if (keeps_rows_) keep(event);
  }
}

TaskTimeline::Bar& TaskTimeline::add_bar(Bars& bars, std::int32_t rank, Outcome outcome, std::size_t place,
                                         const Event& event) const {
  const std::int64_t from = event.time_ns - event.duration_ns;
  Bar& bar = bars.try_emplace({lane_of(rank), outcome, place}, Bar{from, event.time_ns}).first->second;
  bar.from_ns = std::min(bar.from_ns, from);
  bar.to_ns = std::max(bar.to_ns, event.time_ns);
  return bar;
}

void TaskTimeline::add_merged(const Event& event) {
  if (event.kind == Kind::chunk_committed) return;
  const std::size_t bin = bins_.of(event.time_ns);
  if (event.kind != Kind::chunk) {
    const Outcome outcome = event.kind == Kind::chunk_failed ? Outcome::failed : Outcome::superseded;
    add_bar(merged_, event.peer, outcome, bin, event).count += event.span * event.count;
    return;
  }
  const Outcome outcome = is_duplicate(event.peer) ? Outcome::committed_duplicate : Outcome::committed;
  add_bar(merged_, event.rank, outcome, bin, event).count += event.span * event.count;
  TaskSet redone;
  for (const auto& [worker, tasks] : losses_.redo(event)) redone.add(tasks);
  if (!redone.empty()) add_bar(merged_, event.rank, Outcome::redone, bin, event).count += redone.size();
}

void TaskTimeline::keep(const Event& event) {
  if (event.kind == Kind::chunk_superseded) return;
  Record& record = records_[{{event.object, event.bytes}, event.kind == Kind::chunk ? event.rank : event.peer}];
  if (event.kind == Kind::chunk_committed) return record.committed.add(event.offset, event.span);
  (event.kind == Kind::chunk ? record.ran : record.failed).add(event.offset, event.span);
  (event.kind == Kind::chunk ? slices_ : failures_).push_back(event);
}

std::optional<TaskTimeline::Bars> TaskTimeline::detailed_bars() {
  constexpr std::size_t most_text = 200'000;
  if (!keeps_rows_) return std::nullopt;
  Bars bars;
  const auto add_tasks = [&](std::int32_t rank, Outcome outcome, std::size_t place, const Event& event) -> Bar& {
    Bar& bar = add_bar(bars, rank, outcome, place, event);
    std::tie(bar.rank, bar.run) = std::pair(rank, PoolRun(event.object, event.bytes));
    bar.tasks.add(event.offset, event.span);
    bar.failed.add(records_[{bar.run, rank}].failed.within(event.offset, event.span));
    bar.count += event.span;
    return bar;
  };
  // The slices of a chunk join into one bar for as long as they fare alike.
  std::map<std::int32_t, std::pair<Outcome, std::size_t>> open;  // by worker
  for (const Event& slice : slices_) {
    const Record& record = records_[{{slice.object, slice.bytes}, slice.rank}];
    const TasksByRank redone = losses_.redo(slice);
    const Outcome outcome = !record.failed.within(slice.offset, slice.span).empty()     ? Outcome::failed
                            : record.committed.within(slice.offset, slice.span).empty() ? Outcome::superseded
                            : !redone.empty()                                           ? Outcome::redone
                            : is_duplicate(slice.peer)                                  ? Outcome::committed_duplicate
                                                                                        : Outcome::committed;
    auto& current = open.try_emplace(slice.rank, outcome, bars.size()).first->second;
    if (!continues_chunk(slice.peer) || current.first != outcome) current = {outcome, bars.size()};
    Bar& bar = add_tasks(slice.rank, outcome, current.second, slice);
    for (const auto& [worker, tasks] : redone) bar.redone[worker].add(tasks);
    if (bars.size() > most_bars) return std::nullopt;
  }
  // A task that overran its time, or whose worker died in it, has a verdict and no slice.
  for (const Event& failure : failures_) {
    if (records_[{{failure.object, failure.bytes}, failure.peer}].ran.within(failure.offset, failure.span).empty())
      add_tasks(failure.peer, Outcome::failed, bars.size(), failure);
    if (bars.size() > most_bars) return std::nullopt;
  }
  std::size_t text = 0;
  for (const auto& [key, bar] : bars) text += bar.tasks.text().size() + bar.failed.text().size();
  return text <= most_text ? std::optional(std::move(bars)) : std::nullopt;
}

void TaskTimeline::write(JsonWriter& json, std::vector<std::string>& aggregated) {
  const std::optional<Bars> detailed = detailed_bars();
  json.key("tasks").begin_object().field("merged", !detailed);
  write_bars(json, detailed ? *detailed : merged_, detailed.has_value());
  write_marks(json, aggregated);
  write_runs(json, aggregated);
  losses_.write(json, aggregated);
  json.end_object().new_line();
  if (!detailed && !merged_.empty()) {
    aggregated.push_back(fmt::format(
        "The task timeline merges the chunks that end within {}, and marks when tasks failed, were redone or were "
        "superseded.",
        format_seconds(to_seconds(bins_.width_ns()))));
  }
}

void TaskTimeline::write_bars(JsonWriter& json, const Bars& bars, bool detailed) {
  json.key("bars").begin_array();
  for (const auto& [key, bar] : bars) {
    json.begin_array().value(std::get<0>(key)).value(to_seconds(bar.from_ns)).value(to_seconds(bar.to_ns));
    json.value(static_cast<int>(std::get<1>(key))).value(bar.count);
    if (detailed) json.value(bar.rank).value(bar.run.first).value(bar.run.second).value(bar.tasks.text());
    if (!bar.failed.empty() || !bar.redone.empty()) {
      write_tasks(json, bar.failed);
      write_tasks(json, bar.redone);
    }
    json.end_array();
  }
  json.end_array().new_line();
}

void TaskTimeline::write_marks(JsonWriter& json, std::vector<std::string>& aggregated) const {
  json.key("marks").begin_array();
  for (const auto& [key, time_ns] : marks_) {
    json.begin_array().value(lane_of(key.second)).value(to_seconds(time_ns));
    json.value(key.first == Kind::worker_lost ? "lost" : "joined").value(key.second).end_array();
  }
  json.end_array();
  if (has_more_marks_)
    aggregated.push_back(fmt::format("The first {} losses and joins are marked.", format_count(most_marks)));
}

void TaskTimeline::write_runs(JsonWriter& json, std::vector<std::string>& aggregated) const {
  std::set<std::uint32_t> pools;
  json.key("runs").begin_array();
  for (const auto& [run, time_ns] : runs_) {
    json.begin_array().value(run.first).value(run.second).value(to_seconds(time_ns)).end_array();
    pools.insert(run.first);
  }
  json.end_array().key("pools").begin_array();
  for (const std::uint32_t pool : pools)
    json.begin_array().value(pool).value(shortened(layout_.summary.objects[pool].path, 100)).end_array();
  json.end_array();
  if (has_more_runs_)
    aggregated.push_back(fmt::format("The first {} runs of pools are marked.", format_count(most_marks)));
}

}  // namespace plenum::trace
