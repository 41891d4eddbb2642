#include "trace/record/recorder.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <optional>
#include <utility>

#include "base/pid_namespace.hpp"
#include "trace/model/wire.hpp"
#include "trace/record/thread_ring.hpp"

namespace plenum::trace {

/// What a rank's recorders share. No one waits for the collector while it holds the mutex.
struct Recorder::Rank {
  void give_back(Handle object, std::uint64_t uses) {
    if ((objects[object.value].uses -= uses) == 0) unused.push_back(object.value);
  }

  struct Object {
    std::uint64_t uses = 0;
    Bytes definition;
  };

  alignas(64) std::atomic<std::int64_t> task = no_task;
  std::size_t index = 0;  // of the first ring
  Ring* first_ring = nullptr;
  bool logs = false, has_sites = false, exact = false;
  decltype(&plenum_threads_news) thread_news = nullptr;
  std::vector<std::string> counters;
  KindSet chosen = 0;
  std::vector<std::string> patterns;
  std::chrono::nanoseconds patience{};

  alignas(64) std::mutex mutex;
  std::optional<RingMemory> memory;  // until it is closed
  std::vector<Recorder*> recorders;
  std::vector<Object> objects{1};  // by handle
  std::vector<std::uint32_t> unused;
  std::vector<std::int64_t> core_waits_ns;  // of the threads that have ended, by their number
};

Recorder::Recorder() = default;

Recorder::~Recorder() {
  if (!rank_) return;
  for (const auto& entry : names_) forget_names(entry.second);
  const std::int64_t core_wait_ns = attached() ? core_wait_->so_far_ns() : 0;
  const std::scoped_lock lock(rank_->mutex);
  if (std::erase(rank_->recorders, this) > 0) rank_->core_waits_ns[thread_] += core_wait_ns;
}

void Recorder::attach(const RingMemory& memory, std::size_t index, std::int32_t rank, const Settings& settings,
                      std::chrono::nanoseconds patience) {
  const auto shared = std::make_shared<Rank>();
  Ring& ring = memory.rings().ring(index);
  shared->memory = memory;
  shared->index = index;
  shared->first_ring = &ring;
  shared->logs = logs_events(settings.mode);
  shared->has_sites = shared->logs && !is_server(rank);
  shared->exact = settings.mode == Mode::exact && !is_server(rank);
  shared->counters = settings.counters;
  if (void* start = shared->exact ? dlsym(RTLD_DEFAULT, "plenum_threads_start") : nullptr) {
    reinterpret_cast<decltype(&plenum_threads_start)>(start)();
    shared->thread_news = reinterpret_cast<decltype(&plenum_threads_news)>(dlsym(RTLD_DEFAULT, "plenum_threads_news"));
  }
  shared->chosen = settings.mode != Mode::sample && settings.ranks.contains(rank) ? settings.kinds : 0;
  if ((shared->chosen & access_kinds) != 0) shared->chosen |= kinds_of(Kind::touch);
  shared->patterns = settings.objects;
  shared->patience = patience;
  const std::uint32_t capacity = memory.rings().capacity();
  // Page faults belong to the start of the job, not to its first events.
  if (shared->logs && shared->chosen != 0) std::memset(static_cast<void*>(ring.slots()), 0, capacity * sizeof(Record));
  ring.pid_namespace.store(pid_namespace());
  ring.server_process.store(is_server(rank) ? getpid() : 0);
  ring.paused.store(settings.paused);
  join(shared, ring, capacity);
  alone_ = true;
  if (is_server(rank)) ring.state.store(State::idle);
  mark(Kind::rank_begin, 0);
  ring.phase.store(RingPhase::open);
}

std::unique_ptr<Recorder> Recorder::fork(std::uint32_t thread) const {
  auto other = std::make_unique<Recorder>();
  if (!rank_) return other;
  std::unique_lock lock(rank_->mutex);
  const std::optional<RingMemory> memory = rank_->memory;
  lock.unlock();
  if (!memory) return other;
  alone_ = false;
  other->thread_ = thread;
  other->thread_ring_ = std::make_unique<ThreadRing>(*memory, rank_->index, thread);
  other->join(rank_, other->thread_ring_->ring(), memory->leased_capacity());
  return other;
}

void Recorder::join(std::shared_ptr<Rank> rank, Ring& ring, std::uint32_t capacity) {
  rank_ = std::move(rank);
  core_wait_.emplace();
  const std::scoped_lock lock(rank_->mutex);
  if (!rank_->memory) return;
  if (thread_ >= rank_->core_waits_ns.size()) rank_->core_waits_ns.resize(thread_ + 1);
  rank_->recorders.push_back(this);
  rings_ = &rank_->memory->rings();
  clock_ = &rings_->clock();
  ring_ = &ring;
  slots_ = ring.slots();
  slot_mask_ = capacity - 1;
  head_ = checkpoint_ = ring.head.load();
  logs_ = rank_->logs;
  exact_ = rank_->exact;
  thread_news_ = rank_->thread_news;
  if (rank_->has_sites) {
    sites_ = std::make_unique<Sites>([this](std::uint32_t number, const std::string& frames) {
      write_definition(number, encode(ObjectInfo{.type = ObjectType::site, .path = frames}));
    });
  }
  task_ = &rank_->task;
  known_ = {1};
  ring.state.store(State::compute);
  chosen_ = rank_->chosen;
  wanted_ = rank_->first_ring->paused.load() ? 0 : rank_->chosen;
  attached_ = true;
}

void Recorder::close(bool normally) {
  if (!attached()) return;
  if (busy_ns_ > 0) mark(Kind::serve, std::exchange(busy_ns_, 0));
  if (normally) mark(Kind::rank_end, ring_->server_process.load() == 0 ? longest_core_wait_ns() : 0);
  const std::scoped_lock lock(rank_->mutex);
  for (Recorder* recorder : std::exchange(rank_->recorders, {})) {
    recorder->wanted_ = recorder->chosen_ = 0;
    recorder->attached_ = recorder->alone_ = false;
  }
  rank_->first_ring->phase.store(normally ? RingPhase::closed : RingPhase::failed);
  rings_->wake_collector();
  rank_->memory.reset();
}

std::int64_t Recorder::longest_core_wait_ns() const {
  const std::scoped_lock lock(rank_->mutex);
  std::vector<std::int64_t> waits = rank_->core_waits_ns;
  for (const Recorder* recorder : rank_->recorders) waits[recorder->thread_] += recorder->core_wait_->so_far_ns();
  return std::ranges::max(waits);
}

void Recorder::set_paused(bool paused) {
  if (!attached()) return;
  const std::scoped_lock lock(rank_->mutex);
  if (!rank_->memory) return;
  rank_->first_ring->paused.store(paused);
  for (Recorder* recorder : rank_->recorders) {
    recorder->wanted_ = paused ? 0 : rank_->chosen;
    if (paused) recorder->end_run();
  }
}

Handle Recorder::define(const ObjectInfo& object) {
  if (chosen() == 0) return {};
  if (is_shared(object.type) && !object.path.empty() && !path_matches(rank_->patterns, object.path))
    return {Handle::filtered_out};
  std::unique_lock lock(rank_->mutex);
  auto& objects = rank_->objects;
  if (rank_->unused.empty()) {
    if (objects.size() > max_handle) return {max_handle};
    rank_->unused.push_back(static_cast<std::uint32_t>(objects.size()));
    objects.emplace_back();
  }
  const Handle handle{rank_->unused.back()};
  rank_->unused.pop_back();
  objects[handle.value] = {
      1, encode(handle.value < max_handle ? object : ObjectInfo{.type = object.type, .path = "(others)"})};
  // Nothing uses the number's former object any more, so its users do not look at these meanwhile.
  for (Recorder* recorder : rank_->recorders) {
    if (handle.value >= recorder->known_.size() || std::exchange(recorder->known_[handle.value], 0) == 0) continue;
    recorder->open_key_.store(no_key, std::memory_order_relaxed);
  }
  lock.unlock();
  announce(handle);
  return handle;
}

bool Recorder::announce(Handle object) {
  std::unique_lock lock(rank_->mutex);
  const Bytes encoded = rank_->objects.at(object.value).definition;
  if (object.value >= known_.size()) known_.resize(object.value + 1);
  lock.unlock();
  if (!write_definition(object.value, encoded)) {
    alone_ = false;  // so that the next event tries again
    return false;
  }
  known_[object.value] = 1;
  return true;
}

bool Recorder::write_definition(std::uint32_t number, const Bytes& encoded) {
  end_run();
  for (std::size_t done = 0; done < encoded.size();) {
    if (head_ == checkpoint_ && !make_room()) return false;
    const std::size_t size = std::min(definition_piece_bytes, encoded.size() - done);
    Record& slot = slots_[head_ & slot_mask_];
    std::memcpy(static_cast<void*>(&slot), encoded.data() + done, size);
    slot.stride.store(static_cast<std::int32_t>(done), std::memory_order_relaxed);
    done += size;
    slot.key = make_key(number, done == encoded.size() ? definition_end : definition_piece, Reach::local);
    slot.peer = static_cast<std::int32_t>(size);
    slot.count.store(1, std::memory_order_relaxed);
    ring_->head.store(++head_, std::memory_order_release);
  }
  return true;
}

Handle Recorder::named(ObjectType type, std::string_view path, std::string_view group) {
  constexpr std::size_t most_names = 512;
  constexpr std::uint64_t ample_uses = std::uint64_t{1} << 62;
  if (chosen() == 0) return {};
  auto& names = names_[type];
  const std::string both = group.empty() ? std::string() : std::string(group).append(" ").append(path);
  const std::string_view name = group.empty() ? path : both;
  auto known = names.find(name);
  if (known == names.end()) {
    if (names.size() == most_names) forget_names(std::exchange(names, {}));
    const Handle handle = define({.type = type, .path = std::string(path), .group = std::string(group)});
    known = names.emplace(name, handle).first;
    if (is_counted(handle)) {
      if (handle.value >= stock_.size()) stock_.resize(handle.value + 1);
      const std::scoped_lock lock(rank_->mutex);
      rank_->objects[handle.value].uses = stock_[handle.value] = ample_uses;
    }
  }
  if (is_counted(known->second)) --stock_[known->second.value];
  return known->second;
}

void Recorder::forget_names(const std::map<std::string, Handle, std::less<>>& names) {
  const std::scoped_lock lock(rank_->mutex);
  for (const auto& [path, handle] : names) {
    if (is_counted(handle)) rank_->give_back(handle, std::exchange(stock_[handle.value], 0));
  }
}

void Recorder::forget(Handle object) {
  if (!is_counted(object) || !attached()) return;
  if (object.value < stock_.size() && stock_[object.value] > 0) {
    ++stock_[object.value];
    return;
  }
  const std::scoped_lock lock(rank_->mutex);
  rank_->give_back(object, 1);
}

void Recorder::served(Started started) {
  leave(started);
  if (!wants(Kind::serve) || started.time_ns == Started::untimed) return;
  constexpr std::int64_t period_ns = 1'000'000;
  const std::int64_t time = clock_->now();
  busy_ns_ += time - started.time_ns;
  if (time - busy_recorded_at_ < period_ns) return;
  busy_recorded_at_ = time;
  mark(Kind::serve, std::exchange(busy_ns_, 0));
}

std::int64_t Recorder::record(std::int64_t start_ns, Kind kind, Handle object, const Details& details) {
  const std::uint32_t from = contains(sited_kinds, kind) ? site() : Sites::none;
  if (is_access(kind)) note_thread_order();
  const std::int64_t time = clock_->now_ordered();
  if (object.value == Handle::filtered_out || !know(object)) return time;
  kind == Kind::barrier ? end_all_runs() : end_run();
  push(make_key(object.value, kind, details.reach), time, start_ns == Started::untimed ? 0 : time - start_ns,
       details.offset, details.bytes, details.span, details.peer, from);
  return time;
}

/// Or else what other threads do after a synchronisation might be dated before it.
void Recorder::end_all_runs() {
  if (alone()) return end_run();
  const std::scoped_lock lock(rank_->mutex);
  for (Recorder* recorder : rank_->recorders) recorder->end_run();
}

void Recorder::add_exactly(std::uint32_t key, std::uint32_t site, std::uint64_t offset, std::uint64_t bytes,
                           std::uint64_t span, std::int32_t peer) {
  note_thread_order();
  if (key != open_key_.load(std::memory_order_relaxed) || site != site_of(open_->origin) ||
      !fold(offset, bytes, span, peer)) {
    add(key, site, offset, bytes, span, peer);
  }
}

void Recorder::order(Kind kind, Tie tie, std::uint64_t id, std::uint64_t span, std::uint64_t bytes) {
  if (!is_exact()) return;
  note_thread_order();
  const std::int64_t time = clock_->now_ordered();
  end_all_runs();
  push(make_key(0, kind, Reach::local), time, 0, id, bytes, span, static_cast<std::int32_t>(tie));
}

void Recorder::note_thread_order() {
  const ThreadOrder* news = thread_news_ != nullptr ? thread_news_() : nullptr;
  if (news == nullptr) return;
  if (!told_order_ || told_order_->number != news->number) {
    told_order_ = std::make_unique<ThreadOrder>();
    if (news->unseen != nullptr)
      record(Started::untimed, Kind::thread_order_lost, named(ObjectType::call, news->unseen), {});
  }
  end_run();
  const std::uint32_t key = make_key(0, Kind::thread_order, Reach::local);
  const std::int64_t time = clock_->now_ordered();
  push(key, time, 0, news->number, 0, news->epoch, no_peer);
  for (std::uint32_t other = 0; other < ThreadOrder::most_threads; ++other) {
    if (other != news->number && news->after[other] > told_order_->after[other])
      push(key, time, 0, news->number, 0, news->after[other], static_cast<std::int32_t>(other));
  }
  *told_order_ = *news;
}

const Counters* Recorder::counters() {
  if (!wants(Kind::counter) || rank_->counters.empty()) return nullptr;
  return counters_ ? &*counters_ : &counters_.emplace(rank_->counters);
}

void Recorder::mark(Kind kind, std::int64_t duration_ns) {
  end_run();
  push(make_key(0, kind, Reach::local), clock_->now(), duration_ns, 0, 0, 0, no_peer);
}

std::uint64_t Recorder::free_slots() const { return slot_mask_ + 1 - (head_ - ring_->tail.load()); }

bool Recorder::make_room() {
  const std::uint64_t quarter = (slot_mask_ + 1) / 4;
  if (free_slots() <= 2 * quarter) rings_->wake_collector();
  if (free_slots() == 0) {
    const std::int64_t start = clock_->now();
    if (!wait_for_collector()) {
      rank_->first_ring->dropped.fetch_add(1, std::memory_order_relaxed);
      end_run();
      return false;
    }
    rank_->first_ring->stalled_ns.fetch_add(clock_->now() - start, std::memory_order_relaxed);
  }
  checkpoint_ = head_ + std::min(free_slots(), quarter);
  return true;
}

bool Recorder::wait_for_collector() {
  std::uint64_t heartbeat = rings_->heartbeat();
  if (heartbeat == dead_heartbeat_) return false;
  // Counting naps, rather than reading the clock, lets a job that was suspended as a whole go on without loss.
  const std::chrono::nanoseconds nap =
      std::min<std::chrono::nanoseconds>(rank_->patience, std::chrono::milliseconds(50));
  for (std::chrono::nanoseconds silence{}; silence < rank_->patience; silence += nap) {
    ring_->producer_waits.store(1);
    if (free_slots() > 0) return true;
    futex_wait(ring_->producer_waits, 1, nap);
    if (const std::uint64_t latest = rings_->heartbeat(); latest != std::exchange(heartbeat, latest)) silence = -nap;
  }
  dead_heartbeat_ = heartbeat;
  return false;
}

}  // namespace plenum::trace
