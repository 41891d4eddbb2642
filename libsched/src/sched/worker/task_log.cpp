#include "sched/worker/task_log.hpp"

#include "base/pages.hpp"

namespace plenum::sched {
namespace {

using dsm::Action;
using dsm::HeldOp;
using dsm::Overlay;
using dsm::WriteOp;

/// One entry of a log.
struct Entry {
  HeldOp held;
  WriteOp op;
  std::byte* values;

  static Entry at(const base::Buffer& log, std::size_t place) {
    base::Bytes rest = base::Bytes(log).subspan(place);
    Entry entry{};
    base::unpack(rest, entry.held);
    entry.op = dsm::take_op(rest);
    entry.values = log.data() + place + sizeof held + entry.op.head_bytes();
    return entry;
  }
  std::size_t size() const { return sizeof held + held.bytes; }
};

/// Moves an entry down to the end of those that are kept.
void keep(base::Buffer& log, std::size_t& kept, std::size_t place, std::size_t size) {
  if (kept != place) std::memmove(log.data() + kept, log.data() + place, size);
  kept += size;
}

}  // namespace

void TaskLog::discard_task() {
  if (writer_ == epoch()) discarded_ = epoch();
  next_epoch();
}

void TaskLog::end_writer() {
  if (discarded_.load(std::memory_order_relaxed) != 0 && discarded_.exchange(0) == writer_) {
    log_.truncate(start_);
  } else if (std::ranges::any_of(actions_, [](const auto& entry) { return entry.second < Action::put; })) {
    combine();
  }
  writer_.store(0, std::memory_order_relaxed);
  start_ = log_.size();
  actions_.clear();
}

base::Bytes TaskLog::bytes() {
  end_writer();
  return log_;
}

void TaskLog::clear() {
  log_.clear();
  size_ = start_ = indexed_ = writer_ = 0;
  actions_.clear();
  ++report_;
}

/// Tasks have no order among them. But a task's own writes to an array do, unless they are all of one kind.
void TaskLog::combine() {
  constexpr unsigned table_bits = 13, place_bits = 32, tries = 4;
  accumulates_.resize((1U << table_bits) + tries);
  std::size_t kept = start_;
  const auto joins = [&](const Entry& entry) {
    const std::uint64_t hash =
        (entry.op.offset + entry.held.object * 0x9e3779b1) * 0x9e3779b97f4a7c15 >> (64 - table_bits);
    for (std::uint64_t& slot : std::span(accumulates_).subspan(hash, tries)) {
      if (slot >> place_bits != report_) {
        if (kept >> place_bits == 0) slot = report_ << place_bits | kept;
        return false;
      }
      const Entry earlier = Entry::at(log_, static_cast<std::uint32_t>(slot));
      if (earlier.held.object != entry.held.object || earlier.op != entry.op) continue;
      dsm::perform(types_.at(entry.held.object), entry.op.action, earlier.values, entry.values,
                   std::size_t{entry.op.rows} * entry.op.count);
      return true;
    }
    return false;
  };
  for (std::size_t place = start_; place < log_.size();) {
    const Entry entry = Entry::at(log_, place);
    if (actions_.at(entry.held.object) >= Action::put || !joins(entry)) keep(log_, kept, place, entry.size());
    place += entry.size();
  }
  log_.truncate(kept);
}

void TaskLog::note_action(dsm::ObjectId array, const detail::Type& type, Action action) {
  const auto [known, is_new] = actions_.try_emplace(array, action);
  if (is_new) types_.try_emplace(array, type);
  if (known->second != action) known->second = Action::put;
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
    end_writer();
    writer_.store(now, std::memory_order_relaxed);
    start_over();
  }
  note_action(array, type, op.action);
  dsm::append_held_op(log_, array, home, op, values, type.size);
  if (log_.size() >= merge_at_) {
    merge();
    start_over();
  }
  size_.store(log_.size(), std::memory_order_relaxed);
}

void TaskLog::split_into_runs() {
  base::Buffer runs;
  std::size_t first = start_;
  while (first < log_.size() && Entry::at(log_, first).op.rows == 1) first += Entry::at(log_, first).size();
  for (std::size_t place = first; place < log_.size();) {
    const Entry entry = Entry::at(log_, place);
    const std::size_t size = types_.at(entry.held.object).size;
    dsm::for_each_run(entry.op, entry.values, size, [&](const WriteOp& run, const std::byte* values) {
      dsm::append_held_op(runs, entry.held.object, entry.held.home, run, values, size);
    });
    place += entry.size();
  }
  log_.truncate(first);
  base::consume(runs, WriteOp::most_bytes, [this](base::Bytes piece) { log_.append(piece); });
}

/// Runs that overlap have one home. Those that overlap no other stay as they are.
void TaskLog::merge() {
  split_into_runs();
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
      const Entry entry = Entry::at(log_, extent.place);
      sum.add(entry.op, entry.values);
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
    if (entry.held.object != 0) keep(log_, kept, place, entry.size());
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
  for (const std::size_t place : written.unread) {
    const Entry entry = Entry::at(log_, place);
    dsm::for_each_run(entry.op, entry.values, types_.at(array).size,
                      [&](const WriteOp& run, const std::byte* values) { written.overlay->add(run, values); });
  }
  written.unread.clear();
  return *written.overlay;
}

}  // namespace plenum::sched
