#include "sched/broker/chronicle.hpp"

namespace plenum::sched {
namespace {

/// More results than this do not wait for a cut.
constexpr std::size_t most_unnoted_bytes = std::size_t{1} << 20;

}  // namespace

Chronicle::Chronicle(dsm::Journal& journal, const Join& opening)
    : journal_(journal),
      name_(opening.name),
      stamp_(opening.stamp),
      signature_(signature_of(opening)),
      namesakes_(opening.namesakes),
      inherited_(journal.claim(name_)),
      noted_total_(signature_.tasks) {
  if (!inherited_ || (!inherited_->is_whole && difference().empty())) record_ = journal.open(name_);
}

std::string Chronicle::difference() const {
  if (!inherited_) return {};
  return sched::difference(base::expanded<Signature>(inherited_->signature), signature_, inherited_->is_same_build);
}

void Chronicle::compare(const Join& join) {
  if (join.namesakes != namesakes_) abandon();
}

void Chronicle::add(const Intervals& tasks, base::Bytes results, bool has_touches) {
  if (!record()) return;
  has_news_ = true;
  done_ += count(tasks);
  if (has_touches) journal_.watch_elements(record_);
  for (const Interval part : tasks) results.empty() ? fresh_.insert(part) : extend(results_.tasks, part);
  results_.results.insert(results_.results.end(), results.begin(), results.end());
  if (results_.results.size() >= most_unnoted_bytes && !journal_.is_cutting()) write_results();
}

void Chronicle::add(const Writes& writes) {
  if (writes.is_foreign) return abandon();
  if (record()) journal_.watch(record_, writes.variable.object, static_cast<int>(writes.variable.home));
}

void Chronicle::write_results() {
  if (!results_.results.empty()) journal_.note(record_, base::compacted(std::exchange(results_, {})), done_, true);
}

void Chronicle::write(std::uint64_t total, const ItemStore& items, SubtreeStore& subtrees, FailureList failures) {
  if (!record() || (!has_news_ && failures.stretches.empty())) return;
  if (is_abandoned_) return close(dsm::Closure::abandoned);
  if (!std::exchange(has_begun_, true))
    journal_.begin(record_, name_, stamp_, base::compacted(signature_), namesakes_,
                   inherited_ ? inherited_->record : dsm::RecordId());
  write_results();
  Note note{.tasks = fresh_.parts({0, noted_total_}),
            .subtrees = subtrees.news(),
            .pushed = {noted_total_, total},
            .open = fresh_.gaps({noted_total_, total}),
            .item_size = signature_.value_size,
            .failures = std::move(failures)};
  for (const Interval part : note.open) items.append_to(note.items, part);
  journal_.note(record_, base::compacted(note), done_, false);
  fresh_ = {};
  noted_total_ = total;
  has_news_ = false;
}

void Chronicle::close(dsm::Closure closure) {
  if (!record()) return;
  is_closing_ = true;
  journal_.close(record_, is_abandoned_ ? dsm::Closure::abandoned : closure, [this] { is_closed_ = true; });
}

}  // namespace plenum::sched
