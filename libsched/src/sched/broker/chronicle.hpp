#pragma once

#include "sched/broker/note.hpp"
#include "sched/broker/range_set.hpp"

namespace plenum::sched {

/// One run's record in the job's journal. Whatever was restored is recorded again, in place of the earlier record,
/// unless that is whole.
class Chronicle {
 public:
  Chronicle(dsm::Journal&, const Join& opening);

  dsm::Journal& journal() const { return journal_; }
  /// None unless it is recording.
  dsm::RecordId record() const { return is_closing_ ? dsm::RecordId() : record_; }
  const std::optional<dsm::Inherited>& inherited() const { return inherited_; }
  /// How the run differs from that, or nothing.
  std::string difference() const;
  /// Another member has joined. If they differ on which object has which name, nothing can be restored.
  void compare(const Join&);

  /// Tasks have succeeded.
  void add(const Intervals& tasks, base::Bytes results, bool has_touches = false);
  void add(const Writes&);
  /// From the next note on, none of the record may be restored.
  void abandon() { is_abandoned_ = true; }
  bool has_news() const { return has_news_ && record(); }

  /// Notes all so far. `total` counts the run's tasks, and `items` has those of the ones that have not succeeded.
  void write(std::uint64_t total, const ItemStore& items, SubtreeStore&, FailureList = {});
  void close(dsm::Closure);
  bool is_closed() const { return !record_ || is_closed_; }

 private:
  void write_results();

  dsm::Journal& journal_;
  const dsm::WorkName name_;
  const std::uint64_t stamp_;
  const Signature signature_;
  const std::vector<dsm::Namesake> namesakes_;
  std::optional<dsm::Inherited> inherited_;
  dsm::RecordId record_;

  Note results_;
  RangeSet fresh_;  // the tasks without results that have succeeded since the last note
  std::uint64_t done_ = 0, noted_total_;
  bool has_news_ = false, has_begun_ = false, is_abandoned_ = false, is_closing_ = false, is_closed_ = false;
};

}  // namespace plenum::sched
