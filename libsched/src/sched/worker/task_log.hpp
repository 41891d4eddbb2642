#pragma once

#include "dsm/service/diversion.hpp"
#include "sched/worker/touches.hpp"

#include <boost/container/flat_map.hpp>

#include <optional>

namespace plenum::sched {

/// The array writes of the tasks that a worker has run since its last report. A task's part follows the elements that
/// it has written, not its calls: whenever that has doubled, writes to the same elements are merged. Once a task has
/// ended well, each of its accumulates joins an earlier one into the same box, if there is one.
class TaskLog final : public dsm::Diversion {
 public:
  /// A task's writes are left alone up to `least_merged` bytes.
  explicit TaskLog(std::size_t least_merged = std::size_t{256} << 10)
      : Diversion("a task"), least_merged_(least_merged) {}

  /// A task reads its own writes, but not those of the tasks before it.
  void begin_task() { next_epoch(); }
  void discard_task();
  /// About that of bytes().
  std::size_t size() const { return size_.load(std::memory_order_relaxed); }

  // Unlike those three, these must not be called while writes are diverted, since any thread may then write.
  /// For ServiceHost::apply.
  base::Bytes bytes();
  void clear();

  void write(dsm::ObjectId, const detail::Type&, int home, const dsm::WriteOp&, const std::byte* values) override;
  void overlay(dsm::ObjectId array, dsm::Run run, std::byte* values) override { overlay_of(array).apply(run, values); }
  dsm::Effect effect_on(dsm::ObjectId array, std::uint64_t offset) override {
    return overlay_of(array).effect_on(offset);
  }
  void touch(const dsm::Touch& touch, bool is_variable, std::string_view group) override {
    touches_->add(touch, is_variable, group);
  }
  void pass_touches_to(Touches& touches) {
    touches_ = &touches;
    wants_touches = true;
  }

 private:
  /// What the task has written to one array. It is built only if the task reads that back.
  struct Written {
    std::vector<std::size_t> unread;  // places of ops in the log
    std::optional<dsm::Overlay> overlay;
  };

  void end_writer();
  void note_action(dsm::ObjectId, const detail::Type&, dsm::Action);
  void combine();
  void start_over();
  void split_into_runs();
  void merge();
  const dsm::Overlay& overlay_of(dsm::ObjectId);

  const std::size_t least_merged_;
  Touches* touches_ = nullptr;
  base::Buffer log_;
  std::atomic<std::size_t> size_ = 0;
  std::unordered_map<dsm::ObjectId, detail::Type> types_;
  std::vector<std::uint64_t> accumulates_;  // a hash table of places in the log, each below the number of its `report_`
  std::uint64_t report_ = 1;

  // Of the last task that wrote.
  std::atomic<std::uint64_t> writer_ = 0, discarded_ = 0;  // epochs
  std::size_t start_ = 0, merge_at_ = 0, indexed_ = 0;
  std::unordered_map<dsm::ObjectId, Written> written_;
  /// The one accumulate that it has made into each array, or else Action::put.
  boost::container::flat_map<dsm::ObjectId, dsm::Action> actions_;
};

}  // namespace plenum::sched
