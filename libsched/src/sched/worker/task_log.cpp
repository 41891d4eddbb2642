#include "sched/worker/task_log.hpp"

namespace plenum::sched {
namespace {

using dsm::HeldOp;
using dsm::WriteOp;

/// One entry of a log.
struct Entry {
  HeldOp held;
  WriteOp op;

  static Entry at(const base::Buffer& log, std::size_t place) {
    return base::unpacked<Entry>(base::Bytes(log).subspan(place));
  }
  std::size_t size() const { return sizeof held + held.bytes; }
};
static_assert(sizeof(Entry) == sizeof(HeldOp) + sizeof(WriteOp));

}  // namespace

void TaskLog::discard_task() {
  if (writer_ == epoch()) discarded_ = epoch();
  next_epoch();
}

void TaskLog::drop_discarded() {
  if (discarded_.load(std::memory_order_relaxed) != 0 && discarded_.exchange(0) == writer_) log_.truncate(start_);
}

base::Bytes TaskLog::bytes() {
  drop_discarded();
  return log_;
}

void TaskLog::clear() {
  log_.clear();
  size_ = start_ = indexed_ = 0;
}

void TaskLog::start_over() {
  merge_at_ = log_.size() + std::max(least_merged_, log_.size() - start_);
  indexed_ = start_;
  // Clearing would take each later task as long as the largest one's table.
  if (!written_.empty()) written_ = decltype(written_)();
}

void TaskLog::write(dsm::ObjectId array, const detail::Type& type, int home, const WriteOp& op,
                    const std::byte* values) {
  if (const std::uint64_t now = epoch(); writer_.load(std::memory_order_relaxed) != now) {
    drop_discarded();
    writer_.store(now, std::memory_order_relaxed);
    start_ = log_.size();
    start_over();
  }
  if (std::exchange(last_array_, array) != array) types_.try_emplace(array, type);
  dsm::append_held_op(log_, array, home, op, values, type.size);
  if (log_.size() >= merge_at_) {
    merge();
    start_over();
  }
  size_.store(log_.size(), std::memory_order_relaxed);
}

/// Ops that overlap lie in one block, and so have one home. Those that overlap no other stay as they are.
void TaskLog::merge() {
  struct Extent {
    dsm::ObjectId array;
    std::uint64_t offset;
    std::size_t place;
    auto key() const { return std::tuple(array, offset, place); }
  };
  std::vector<Extent> extents;
  for (std::size_t place = start_; place < log_.size();) {
    const Entry entry = Entry::at(log_, place);
    extents.push_back({entry.held.object, entry.op.offset, std::exchange(place, place + entry.size())});
  }
  if (!std::ranges::is_sorted(extents, {}, &Extent::key)) std::ranges::sort(extents, {}, &Extent::key);

  base::Buffer merged;
  for (auto first = extents.begin(), last = first; first != extents.end(); first = last) {
    for (std::uint64_t end = first->offset + 1;
         last != extents.end() && last->array == first->array && last->offset < end; ++last) {
      end = std::max(end, last->offset + Entry::at(log_, last->place).op.count);
    }
    if (last - first == 1) continue;
    std::ranges::sort(first, last, {}, &Extent::place);
    const HeldOp held = Entry::at(log_, first->place).held;
    const detail::Type& type = types_.at(held.object);
    Overlay sum(type);
    for (const Extent& extent : std::span(first, last)) {
      sum.add(Entry::at(log_, extent.place).op, log_.data() + extent.place + sizeof(Entry));
      std::memset(log_.data() + extent.place, 0, sizeof held.object);  // no array has that id
    }
    sum.for_each_op([&](const WriteOp& op, const std::byte* values) {
      dsm::append_held_op(merged, held.object, held.home, op, values, type.size);
    });
  }
  if (merged.empty()) return;

  std::size_t kept = start_;
  for (std::size_t place = start_; place < log_.size();) {
    const Entry entry = Entry::at(log_, place);
    if (entry.held.object != 0)
      std::memmove(log_.data() + std::exchange(kept, kept + entry.size()), log_.data() + place, entry.size());
    place += entry.size();
  }
  log_.truncate(kept);
  log_.append(merged);
}

const Overlay& TaskLog::overlay_of(dsm::ObjectId array) {
  while (indexed_ < log_.size()) {
    const Entry entry = Entry::at(log_, indexed_);
    written_[entry.held.object].unread.push_back(std::exchange(indexed_, indexed_ + entry.size()));
  }
  Written& written = written_[array];
  if (!written.overlay) written.overlay.emplace(types_.at(array));
  for (const std::size_t place : written.unread)
    written.overlay->add(Entry::at(log_, place).op, log_.data() + place + sizeof(Entry));
  written.unread.clear();
  return *written.overlay;
}

}  // namespace plenum::sched
