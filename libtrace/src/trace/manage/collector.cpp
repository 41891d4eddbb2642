#include "trace/manage/collector.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace plenum::trace {

Collector::Collector(RingMemory memory, const std::vector<RankInfo>& ranks, const Settings& settings)
    : memory_(std::move(memory)),
      rings_(memory_.rings()),
      sources_(ranks.size()),
      logs_(settings.mode != Mode::summary) {
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    ranks_.push_back({.info = ranks[i], .sampled = settings.ranks.contains(ranks[i].rank)});
    sources_[i].ring = &rings_.ring(i);
    sources_[i].owner = i;
    sources_[i].rank = ranks[i].rank;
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
  // In this order, so that all threads of a rank that has closed are found.
  for (std::size_t i = 0; i < ranks_.size(); ++i) ranks_[i].ending = rings_.ring(i).phase.load() == RingPhase::closed;
  find_threads();
  std::size_t room = batch_rows;
  for (std::size_t visited = 0; visited < sources_.size() && room > 0; ++visited, ++turn_) {
    turn_ %= sources_.size();
    if (which == Rings::all || is_server(sources_[turn_].rank)) room -= visit(turn_, room, batch);
  }
  while (sources_.size() > ranks_.size() && sources_.back().ring == nullptr) sources_.pop_back();
  if (sources_.size() < sources_.capacity() / 4) sources_.shrink_to_fit();
  report_ranks(batch);
  batch.rows.resize(rows_);
  batch.totals = tally_.take();
  numbers_.end_batch(batch);
  batch.end_ns = rings_.clock().now();
  return room == 0;
}

std::size_t Collector::batches_to_empty() const {
  return (ranks_.size() + rings_.leases().size()) * (rings_.capacity() / batch_rows + 2);
}

void Collector::find_threads() {
  const std::span leases = rings_.leases();
  for (std::size_t number = 0; number < leases.size(); ++number) {
    const Lease lease = leases[number].load();
    if (lease.phase < Lease::open) continue;
    Rank& rank = ranks_.at(lease.first_ring);
    const std::size_t index = ranks_.size() + number;
    if (index >= sources_.size()) sources_.resize(index + 1);
    Source& source = sources_[index];
    if (source.ring != nullptr) continue;
    source.mapping = memory_.map(number);
    source.ring = static_cast<Ring*>(source.mapping->address());
    source.owner = lease.first_ring;
    source.rank = rank.info.rank;
    source.thread = lease.thread;
    rank.threads = std::max(rank.threads, source.thread + 1);
  }
}

std::size_t Collector::visit(std::size_t index, std::size_t limit, Batch& batch) {
  Source& source = sources_[index];
  if (index < ranks_.size()) return drain(source, limit, batch);
  if (source.ring == nullptr) return 0;
  // The rank's first row stays first.
  std::size_t count = sources_[source.owner].next == 0 ? drain(sources_[source.owner], limit, batch) : 0;
  std::atomic<Lease>& shared = rings_.leases()[index - ranks_.size()];
  Lease lease = shared.load();
  count += drain(source, limit - count, batch);
  const Lease taken = lease.in(Lease::changing);
  if (lease.phase == Lease::ended && source.next == source.head_seen && shared.compare_exchange_strong(lease, taken)) {
    std::ranges::remove_copy(source.objects, std::back_inserter(batch.retired), no_object);
    std::ranges::remove_copy(source.sites, std::back_inserter(batch.retired), no_object);
    source.mapping->discard();
    source = {};
    shared.store(taken.in(Lease::free));
  }
  return count;
}

void Collector::report_ranks(Batch& batch) {
  for (Rank& rank : ranks_) rank.read = true;
  for (const Source& source : sources_) {
    if (source.ring != nullptr && !source.finished) ranks_[source.owner].read = false;
  }
  for (std::size_t i = 0; i < ranks_.size(); ++i) {
    const Ring& ring = rings_.ring(i);
    RankInfo& info = ranks_[i].info;
    const auto before = std::tuple(info.closed, info.lost, info.stalled_ns, info.threads);
    info.closed = info.closed || ranks_[i].read;
    const std::uint64_t lost = ring.dropped.load();
    batch.dropped += lost - std::exchange(info.lost, lost);
    info.stalled_ns = ring.stalled_ns.load();
    info.threads = ranks_[i].threads;
    if (before != std::tuple(info.closed, info.lost, info.stalled_ns, info.threads)) {
      info.clock_offset_ns = rings_.clock().offset();
      batch.ranks.push_back(info);
    }
  }
}

std::size_t Collector::drain(Source& source, std::size_t limit, Batch& batch) {
  Ring& ring = *source.ring;
  const Record* slots = ring.slots();
  const std::uint64_t mask = (source.mapping ? memory_.leased_capacity() : rings_.capacity()) - 1;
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
    if (kind_of(record.key) <= last_kind) {
      const bool date_it = record.time_ns == undated && source.next >= previous_head;
      take_event(source, record, 0, date_it ? previous_look : record.time_ns, batch);
    } else if (kind_of(record.key) == relayed) {
      source.open_count = 0;
      source.speaks_for = record.peer;
    } else {
      take_definition(source, record, batch);
    }
  }
  if (count > 0) {
    ring.tail.store(source.next - 1);
    if (ring.producer_waits.exchange(0) != 0) futex_wake(ring.producer_waits);
  }
  source.finished = ranks_[source.owner].ending && source.next == head;
  return count;
}

/// Takes the record's events from number `first` on.
inline void Collector::take_event(Source& source, const Record& record, std::uint32_t first, std::int64_t time_ns,
                                  Batch& batch) {
  source.open_count = record.count.load(std::memory_order_acquire);
  if (source.open_count <= first) return;
  const std::uint32_t handle = handle_of(record.key), site = site_of(record.origin);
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
              .task = task_of(record.origin),
              .peer = record.peer,
              .site = site < source.sites.size() ? source.sites[site] : no_object};
  if (!source.speaks_for) [[likely]]
    return emit(source, event, batch);
  Source& worker = late_workers_[*source.speaks_for];
  worker.rank = *std::exchange(source.speaks_for, {});
  emit(worker, event, batch);
}

[[gnu::always_inline]] inline void Collector::emit(Source& source, Event& event, Batch& batch) {
  event.rank = source.rank;
  event.thread = source.thread;
  event.time_ns = source.latest_ns = std::max(source.latest_ns, event.time_ns);
  event.duration_ns = std::clamp<std::int64_t>(event.duration_ns, 0, event.time_ns);
  tally_.add(event);
  if (logs_) batch.rows.set(rows_++, event);
}

void Collector::take_definition(Source& source, const Record& record, Batch& batch) {
  source.open_count = 0;
  const std::uint32_t handle = handle_of(record.key);
  if (record.stride.load(std::memory_order_relaxed) == 0) source.definition.clear();
  const auto* piece = reinterpret_cast<const std::byte*>(&record);
  source.definition.insert(source.definition.end(), piece,
                           piece + std::min<std::size_t>(record.peer, definition_piece_bytes));
  if (kind_of(record.key) != definition_end) return;

  ObjectInfo& object = batch.objects.emplace_back(decode<ObjectInfo>(source.definition));
  std::replace(object.path.begin(), object.path.end(), '\0', '?');  // HDF5's strings would end there
  std::vector<std::uint32_t>& numbers = object.type == ObjectType::site ? source.sites : source.objects;
  numbers.resize(std::max<std::size_t>(numbers.size(), handle + 1));
  const std::uint32_t former = std::exchange(numbers[handle], numbers_.take());
  if (former != no_object) batch.retired.push_back(former);
  source.definition.clear();
}

void Collector::sample() {
  const std::int64_t time = rings_.clock().now();
  find_threads();
  std::vector<State> states(ranks_.size(), State::compute);
  for (const Source& source : sources_) {
    if (source.ring == nullptr) continue;
    const State state = source.ring->state.load();
    if (states[source.owner] <= State::task) states[source.owner] = std::max(states[source.owner], state);
  }
  for (std::size_t i = 0; i < ranks_.size() && samples_.size() < batch_rows; ++i) {
    const Ring& ring = rings_.ring(i);
    // A rank is sampled only once its first row has been taken, which keeps that row first.
    if (ranks_[i].sampled && sources_[i].next > 0 && ring.phase.load() == RingPhase::open && !ring.paused.load()) {
      samples_.push_back({i, time, states[i]});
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
