#include "trace/model/tally.hpp"

#include <algorithm>
#include <utility>

#include "trace/model/wire.hpp"

namespace plenum::trace {
namespace {

template <class T>
bool all_below(const std::vector<T>& values, std::size_t limit) {
  using Number = std::conditional_t<sizeof(T) == 1, std::uint8_t, T>;
  Number largest = 0;
  for (const T value : values) largest = std::max(largest, static_cast<Number>(value));
  return largest < limit;
}

/// From 0 to 36 years.
bool all_plausible(const std::vector<std::int64_t>& times_ns) {
  std::int64_t bits = 0;
  for (const std::int64_t time : times_ns) bits |= time;
  return bits >> 60 == 0;
}

}  // namespace

std::uint32_t Tally::find_or_add(std::uint64_t key, const Total& total) {
  const auto [entry, added] = index_.try_emplace(key, static_cast<std::uint32_t>(totals_.size()));
  if (added) totals_.push_back({total.object, total.rank, total.kind, total.reach});
  return entry->second;
}

std::vector<Total> Tally::take() {
  index_ = decltype(index_){};
  return std::exchange(totals_, {});
}

std::vector<std::uint32_t> SummaryMerger::add(const Summary& part) {
  std::vector<std::uint32_t> indices;
  indices.reserve(part.objects.size());
  for (const ObjectInfo& object : part.objects) indices.push_back(catalog_.intern(object));
  for (Total total : part.totals) {
    total.object = indices[total.object];
    tally_.add(total);
  }
  for (const RankInfo& rank : part.ranks) ranks_.insert_or_assign(rank.rank, rank);
  if (merged_.run.name.empty()) merged_.run = part.run;
  merged_.managers.insert(merged_.managers.end(), part.managers.begin(), part.managers.end());
  merged_.problems.insert(merged_.problems.end(), part.problems.begin(), part.problems.end());
  merged_.rows += part.rows;
  merged_.dropped += part.dropped;
  merged_.end_ns = std::max(merged_.end_ns, part.end_ns);
  merged_.running = merged_.running || part.running;
  return indices;
}

Summary SummaryMerger::take() {
  merged_.objects = std::move(catalog_).take();
  merged_.totals = tally_.take();
  for (auto& entry : ranks_) merged_.ranks.push_back(std::move(entry.second));
  std::vector<std::int32_t>& managers = merged_.managers;
  std::sort(managers.begin(), managers.end());
  managers.erase(std::unique(managers.begin(), managers.end()), managers.end());
  return std::move(merged_);
}

void validate(const ObjectInfo& object) {
  if (object.type > ObjectType::counter || object.home > HomePolicy::window || object.shape.size() > 4 ||
      object.block.size() > 4) {
    throw Corrupt("an object's description is not valid");
  }
}

void validate(const std::vector<Total>& totals, std::size_t objects) {
  for (const Total& total : totals) {
    if (total.object >= objects || total.kind > last_kind || total.reach > Reach::inter_group) {
      throw Corrupt("a total names an unknown object, kind or reach");
    }
  }
}

void validate(const EventTable& table, std::size_t objects) {
  if (!all_plausible(table.time_ns) || !all_plausible(table.duration_ns))
    throw Corrupt("an event's time is impossible");
  if (!all_below(table.object, objects) || !all_below(table.site, objects) || !all_below(table.kind, kind_count) ||
      !all_below(table.reach, reach_count)) {
    throw Corrupt("an event names an unknown object, kind or reach");
  }
}

void validate(const Summary& summary) {
  if (summary.objects.empty() || summary.run.mode > Mode::exact) throw Corrupt("the run's description is not valid");
  for (const ObjectInfo& object : summary.objects) validate(object);
  validate(summary.totals, summary.objects.size());
}

}  // namespace plenum::trace
