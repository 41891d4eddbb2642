#include "trace/report/task_timeline.hpp"

#include <fmt/format.h>

#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

constexpr KindSet verdict_kinds = kinds_of(Kind::chunk_committed, Kind::chunk_superseded, Kind::chunk_failed);
constexpr std::size_t most_bars = 6000;

}  // namespace

TaskTimeline::TaskTimeline(const PageLayout& layout)
    : layout_(layout),
      bins_(TimeBins::at_most(std::min<std::size_t>(most_bars / 4 / (layout.bands.size() + 1), 500), 0,
                              layout.summary.end_ns)) {
  std::uint64_t chunks = 0;
  std::uint64_t verdicts = 0;
  for (const Total& total : layout.summary.totals) {
    chunks += total.kind == Kind::chunk ? total.count : 0;
    verdicts += contains(verdict_kinds, total.kind) ? total.count : 0;
  }
  merges_ = chunks > most_bars || verdicts > 10 * most_bars;
}

void TaskTimeline::add(const EventTable& table) {
  constexpr KindSet changes = kinds_of(Kind::worker_lost, Kind::worker_joined);
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (!contains(verdict_kinds | changes | kinds_of(Kind::chunk), table.kind[i])) continue;
    const Event event = table.row(i);
    if (contains(changes, event.kind)) {
      marks_.try_emplace({lane_of(event.peer), event.kind, bins_.of(event.time_ns)}, event.time_ns);
    } else if (!merges_) {
      if (event.kind == Kind::chunk) {
        chunks_.push_back(event);
      } else {
        verdicts_.emplace(std::tuple(event.object, event.bytes, event.peer), event);
      }
    } else if (event.kind == Kind::chunk) {
      add_bar(event.rank, is_duplicate(event.peer) ? Outcome::committed_duplicate : Outcome::committed,
              bins_.of(event.time_ns), event);
    } else if (event.kind != Kind::chunk_committed) {
      add_bar(event.peer, event.kind == Kind::chunk_failed ? Outcome::failed : Outcome::superseded,
              bins_.of(event.time_ns), event);
    }
  }
}

void TaskTimeline::add_bar(std::int32_t rank, Outcome outcome, std::size_t place, const Event& event) {
  const std::int64_t from = event.time_ns - event.duration_ns;
  Bar& bar =
      bars_.try_emplace({lane_of(rank), outcome, place}, Bar{from, event.time_ns, 0, event.offset}).first->second;
  bar = {std::min(bar.from_ns, from), std::max(bar.to_ns, event.time_ns), bar.tasks + event.span * event.count,
         bar.first};
}

TaskTimeline::Outcome TaskTimeline::outcome_of(const Event& chunk) const {
  Outcome outcome = Outcome::superseded;
  const auto [first, last] = verdicts_.equal_range({chunk.object, chunk.bytes, chunk.rank});
  for (auto entry = first; entry != last; ++entry) {
    const Event& verdict = entry->second;
    if (verdict.offset >= chunk.offset + chunk.span || chunk.offset >= verdict.offset + verdict.span) continue;
    if (verdict.kind == Kind::chunk_failed) return Outcome::failed;
    if (verdict.kind == Kind::chunk_committed)
      outcome = is_duplicate(chunk.peer) ? Outcome::committed_duplicate : Outcome::committed;
  }
  return outcome;
}

void TaskTimeline::write(JsonWriter& json, std::vector<std::string>& aggregated) {
  // The slices of a chunk join into one bar for as long as they fare alike.
  std::map<std::int32_t, std::pair<Outcome, std::size_t>> open;  // by worker
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    const Event& slice = chunks_[i];
    const Outcome outcome = outcome_of(slice);
    auto& bar = open.try_emplace(slice.rank, outcome, i).first->second;
    if (!continues_chunk(slice.peer) || bar.first != outcome) bar = {outcome, i};
    add_bar(slice.rank, outcome, bar.second, slice);
  }
  json.key("tasks").begin_object().field("merged", merges_).key("bars").begin_array();
  for (const auto& [key, bar] : bars_) {
    json.begin_array().value(std::get<0>(key)).value(to_seconds(bar.from_ns)).value(to_seconds(bar.to_ns));
    json.value(static_cast<int>(std::get<1>(key))).value(bar.tasks).value(bar.first).end_array();
  }
  json.end_array().key("marks").begin_array();
  for (const auto& [key, time_ns] : marks_) {
    json.begin_array()
        .value(std::get<0>(key))
        .value(to_seconds(time_ns))
        .value(std::get<1>(key) == Kind::worker_lost ? "lost" : "joined")
        .end_array();
  }
  json.end_array().end_object().new_line();
  if (merges_ && !bars_.empty()) {
    aggregated.push_back(fmt::format(
        "The task timeline merges the chunks that end within {}, and marks when tasks failed or were superseded.",
        format_seconds(to_seconds(bins_.width_ns()))));
  }
}

}  // namespace plenum::trace
