#include "trace/manage/collector.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace plenum::trace {

Collector::Collector(RingSet& rings, const std::vector<RankInfo>& ranks, const Settings& settings)
    : rings_(rings), sources_(ranks.size()), logs_(settings.mode != Mode::summary) {
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    sources_[i].ring = &rings.ring(i);
    sources_[i].info = ranks[i];
    sources_[i].sampled = settings.ranks.contains(ranks[i].rank);
  }
}

bool Collector::collect(Batch& batch, Rings which) {
  // The rows keep their length until the end, so that a steady stream of full batches never clears them.
  batch.objects.clear();
  batch.retired.clear();
  batch.ranks.clear();
  batch.dropped = 0;
  rows_ = 0;
  take_samples(batch);
  std::size_t room = batch_rows;
  for (std::size_t visited = 0; visited < sources_.size() && room > 0; ++visited) {
    Source& source = sources_[turn_];
    turn_ = (turn_ + 1) % sources_.size();
    if (which == Rings::all || is_server(source.info.rank)) room -= drain(source, room, batch);
  }
  batch.rows.resize(rows_);
  batch.totals = tally_.take();
  numbers_.end_batch(batch);
  batch.end_ns = rings_.clock().now();
  return room == 0;
}

std::size_t Collector::batches_to_empty() const { return sources_.size() * (rings_.capacity() / batch_rows + 2); }

std::size_t Collector::drain(Source& source, std::size_t limit, Batch& batch) {
  Ring& ring = *source.ring;
  const Record* slots = ring.slots();
  const std::uint64_t mask = rings_.capacity() - 1;
  const RingPhase phase = ring.phase.load();
  const std::int64_t previous_look = std::exchange(source.looked_at_ns, rings_.clock().now());
  const std::uint64_t head = ring.head.load(std::memory_order_acquire);
  const std::uint64_t previous_head = std::exchange(source.head_seen, head);
  const std::size_t count = std::min<std::uint64_t>(head - source.next, limit);
  if (logs_ && batch.rows.rows <= rows_ + count) batch.rows.resize(rows_ + count + 1);

  // What the open record has gained becomes a row of its own, dated when it was last seen without it.
  if (source.open_count > 0)
    take_event(source, slots[(source.next - 1) & mask], source.open_count, previous_look, batch);
  for (const std::uint64_t end = source.next + count; source.next < end; ++source.next) {
    const Record& record = slots[source.next & mask];
    if (kind_of(record.key) <= Kind::rank_end) {
      const bool date_it = record.time_ns == undated && source.next >= previous_head;
      take_event(source, record, 0, date_it ? previous_look : record.time_ns, batch);
    } else {
      take_definition(source, record, batch);
    }
  }
  if (count > 0) {
    ring.tail.store(source.next - 1);
    if (ring.producer_waits.exchange(0) != 0) futex_wake(ring.producer_waits);
  }

  RankInfo& info = source.info;
  const auto before = std::tuple(info.closed, info.lost, info.stalled_ns);
  info.closed = phase == RingPhase::closed && source.next == head;
  const std::uint64_t lost = ring.dropped.load();
  batch.dropped += lost - std::exchange(info.lost, lost);
  info.stalled_ns = ring.stalled_ns.load();
  if (before != std::tuple(info.closed, info.lost, info.stalled_ns)) {
    info.clock_offset_ns = rings_.clock().offset();
    batch.ranks.push_back(info);
  }
  return count;
}

/// Takes the record's events from number `first` on.
inline void Collector::take_event(Source& source, const Record& record, std::uint32_t first, std::int64_t time_ns,
                                  Batch& batch) {
  source.open_count = record.count.load(std::memory_order_acquire);
  if (source.open_count <= first) return;
  const std::uint32_t handle = handle_of(record.key);
  const std::int64_t stride = record.stride.load(std::memory_order_relaxed);
  const std::uint32_t count = source.open_count - first;
  Event event{.time_ns = time_ns,
              .duration_ns = record.duration_ns,
              .kind = kind_of(record.key),
              .object = handle < source.objects.size() ? source.objects[handle] : no_object,
              .offset = record.offset + static_cast<std::uint64_t>(stride * first),
              .bytes = record.bytes,
              .span = record.span,
              .reach = reach_of(record.key),
              .count = count,
              .stride = count > 1 ? static_cast<std::int32_t>(stride) : 0,
              .task = record.task,
              .peer = record.peer};
  emit(source, event, batch);
}

[[gnu::always_inline]] inline void Collector::emit(Source& source, Event& event, Batch& batch) {
  event.rank = source.info.rank;
  event.time_ns = source.latest_ns = std::max(source.latest_ns, event.time_ns);
  event.duration_ns = std::clamp<std::int64_t>(event.duration_ns, 0, event.time_ns);
  tally_.add(event);
  if (logs_) batch.rows.set(rows_++, event);
}

void Collector::take_definition(Source& source, const Record& record, Batch& batch) {
  source.open_count = 0;
  const std::uint32_t handle = handle_of(record.key);
  if (std::exchange(source.defining, handle) != handle) source.definition.clear();
  const auto* piece = reinterpret_cast<const std::byte*>(&record);
  source.definition.insert(source.definition.end(), piece,
                           piece + std::min<std::size_t>(record.peer, definition_piece_bytes));
  if (kind_of(record.key) != definition_end) return;

  ObjectInfo& object = batch.objects.emplace_back(decode<ObjectInfo>(source.definition));
  std::replace(object.path.begin(), object.path.end(), '\0', '?');  // HDF5's strings would end there
  source.objects.resize(std::max<std::size_t>(source.objects.size(), handle + 1));
  const std::uint32_t former = std::exchange(source.objects[handle], numbers_.take());
  if (former != no_object) batch.retired.push_back(former);
  source.definition.clear();
}

void Collector::sample() {
  const std::int64_t time = rings_.clock().now();
  for (std::size_t i = 0; i < sources_.size() && samples_.size() < batch_rows; ++i) {
    const Ring& ring = *sources_[i].ring;
    // A rank is sampled only once its first row has been taken, which keeps that row first.
    if (sources_[i].sampled && sources_[i].next > 0 && ring.phase.load() == RingPhase::open && !ring.paused.load()) {
      samples_.push_back({i, time, ring.state.load()});
    }
  }
}

void Collector::take_samples(Batch& batch) {
  if (batch.rows.rows < samples_.size()) batch.rows.resize(samples_.size());
  for (const Sample& sample : samples_) {
    std::uint32_t& object = state_objects_.at(static_cast<std::size_t>(sample.state));
    if (object == no_object) {
      batch.objects.push_back({.type = ObjectType::state, .path = std::string(name_of(sample.state))});
      object = numbers_.take();
    }
    Event event{.time_ns = sample.time_ns,
                .kind = Kind::sample,
                .object = object,
                .offset = static_cast<std::uint64_t>(sample.state)};
    emit(sources_[sample.source], event, batch);
  }
  samples_.clear();
}

}  // namespace plenum::trace
