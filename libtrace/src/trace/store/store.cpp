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

std::vector<std::uint32_t>& Store::source_numbers(std::int32_t source) {
  return sources_.try_emplace(source, 1, no_object).first->second;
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
  if (log_.rotate_if_due(batch.rows.rows)) in_segment_.clear();

  std::vector<std::uint32_t>& numbers = source_numbers(source);
  const std::size_t first_new = numbers.size();
  for (const ObjectInfo& object : batch.objects) numbers.push_back(catalog_.intern(object));
  in_segment_.resize(catalog_.size());
  batch.objects.clear();
  for (std::size_t i = first_new; i < numbers.size(); ++i) {
    // A journal only grows, so a fuller description of an object is listed anew.
    std::uint32_t& number = in_segment_[numbers[i]];
    if (number < log_.objects().size() && log_.objects()[number] != catalog_[numbers[i]]) number = no_object;
    number_in_segment(numbers[i], batch.objects);
  }

  for (Total& total : batch.totals) {
    total.object = numbers[total.object];
    tally_.add(total);
    total.object = number_in_segment(total.object, batch.objects);
  }
  // Every row is in a total, so its object has a number by now.
  for (std::uint32_t& object : batch.rows.object) object = in_segment_[numbers[object]];
  for (const RankInfo& rank : batch.ranks) ranks_.insert_or_assign(rank.rank, rank);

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
