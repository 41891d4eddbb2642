#include "trace/store/store.hpp"

#include <algorithm>
#include <utility>

namespace plenum::trace {

Store::Store(const std::filesystem::path& run_folder, const RunInfo& run, std::int32_t manager,
             const std::vector<RankInfo>& ranks, LogPolicy policy)
    : log_(run_folder, run, manager, ranks, std::move(policy)) {
  summary_.run = run;
  summary_.managers = {manager};
  summary_.running = true;
  for (const RankInfo& rank : ranks) ranks_.emplace(rank.rank, rank);
}

/// Leaves to the files the objects that no source knows any more.
void Store::shed_gone_objects() {
  std::vector<bool> in_use(catalog_.size());
  for (const auto& entry : sources_) {
    for (const std::uint32_t object : entry.second.in_catalog) in_use[object] = true;
  }
  const auto used = static_cast<std::size_t>(std::count(in_use.begin(), in_use.end(), true));
  shed_at_ = used + std::max(used, most_gone_objects);
  if (catalog_.size() - used < most_gone_objects / 2) return;

  const Catalog old = std::exchange(catalog_, {});
  std::vector<std::uint32_t> renumbered(old.size());
  for (std::uint32_t i = 1; i < old.size(); ++i)
    renumbered[i] = catalog_.intern(in_use[i] ? old[i] : ObjectInfo{.type = old[i].type, .path = "(dropped)"});
  for (auto& entry : sources_) {
    for (std::uint32_t& object : entry.second.in_catalog) object = renumbered[object];
  }
  for (Total total : tally_.take()) {
    total.object = renumbered[total.object];
    tally_.add(total);
  }
  log_.rotate_early();
  in_segment_.clear();
}

std::uint32_t Store::number_in_segment(std::uint32_t object, std::vector<ObjectInfo>& added) {
  std::uint32_t& number = in_segment_[object];
  if (number == no_object && object != no_object) {
    number = static_cast<std::uint32_t>(log_.objects().size() + added.size());
    added.push_back(catalog_[object]);
  }
  return number;
}

void Store::add(std::int32_t source, Batch& batch) {
  if (catalog_.size() >= shed_at_) shed_gone_objects();
  if (log_.rotate_if_due(batch.rows.rows)) in_segment_.clear();

  Source& from = sources_[source];
  std::vector<std::uint32_t>& numbers = from.in_catalog;
  std::vector<std::uint32_t> described;
  for (const ObjectInfo& object : batch.objects) {
    const std::uint32_t number = from.numbers.take();
    if (number == numbers.size()) numbers.emplace_back();
    described.push_back(numbers[number] = catalog_.intern(object));
  }
  in_segment_.resize(catalog_.size());
  batch.objects.clear();
  for (const std::uint32_t object : described) {
    // A journal only grows, so a fuller description of an object is listed anew.
    std::uint32_t& number = in_segment_[object];
    if (number < log_.objects().size() && log_.objects()[number] != catalog_[object]) number = no_object;
    number_in_segment(object, batch.objects);
  }

  for (Total& total : batch.totals) {
    total.object = numbers[total.object];
    tally_.add(total);
    total.object = number_in_segment(total.object, batch.objects);
  }
  // Every row is in a total, so its object has a number by now.
  for (std::uint32_t& object : batch.rows.object) object = in_segment_[numbers[object]];
  for (std::uint32_t& site : batch.rows.site) {
    const std::uint32_t known = in_segment_[numbers[site]];
    site = known != no_object || site == no_object ? known : number_in_segment(numbers[site], batch.objects);
  }
  for (const RankInfo& rank : batch.ranks) ranks_.insert_or_assign(rank.rank, rank);
  for (const std::uint32_t object : batch.retired) numbers.at(object) = no_object;
  from.numbers.end_batch(batch);

  log_.append(batch);
  summary_.rows += batch.rows.rows;
  summary_.dropped += batch.dropped;
  summary_.end_ns = std::max(summary_.end_ns, batch.end_ns);
}

Summary Store::summary() const {
  Summary summary = summary_;
  summary.objects = catalog_.objects();
  summary.totals = tally_.totals();
  for (const auto& entry : ranks_) summary.ranks.push_back(entry.second);
  return summary;
}

}  // namespace plenum::trace
