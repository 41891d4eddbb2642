#include "trace/record/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>

#include "trace/model/wire.hpp"

#include "trace/system/pid_namespace.hpp"

namespace plenum::trace {
namespace {

/// How long this thread has been ready to run without a core. Zero where the kernel does not say.
std::int64_t waited_for_core_ns() {
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> waiting;
  return waiting;
}

}  // namespace

void Recorder::attach(RingSet& rings, std::size_t index, std::int32_t rank, const Settings& settings,
                      std::chrono::nanoseconds patience) {
  rings_ = &rings;
  ring_ = &rings.ring(index);
  slots_ = ring_->slots();
  slot_mask_ = rings.capacity() - 1;
  clock_ = &rings.clock();
  head_ = checkpoint_ = 0;
  logs_ = settings.mode == Mode::events;
  patterns_ = settings.objects;
  patience_ = patience;
  waited_for_core_ns_ = waited_for_core_ns();
  chosen_ = settings.mode != Mode::sample && settings.ranks.contains(rank) ? settings.kinds : 0;
  // Page faults belong to the start of the job, not to its first events.
  if (logs_ && chosen_ != 0) std::memset(static_cast<void*>(slots_), 0, rings.capacity() * sizeof(Record));
  ring_->pid_namespace.store(pid_namespace());
  ring_->server_process.store(is_server(rank) ? getpid() : 0);
  ring_->state.store(is_server(rank) ? State::idle : State::compute);
  if (settings.paused) {
    pause();
  } else {
    resume();
  }
  mark(Kind::rank_begin, 0);
  ring_->phase.store(RingPhase::open);
}

void Recorder::close(bool normally) {
  if (!attached()) return;
  if (busy_ns_ > 0) mark(Kind::serve, std::exchange(busy_ns_, 0));
  if (normally) {
    // A server may begin on one thread and end on another.
    const bool one_thread = ring_->server_process.load() == 0;
    mark(Kind::rank_end, one_thread ? waited_for_core_ns() - waited_for_core_ns_ : 0);
  }
  ring_->phase.store(normally ? RingPhase::closed : RingPhase::failed);
  rings_->wake_collector();
  wanted_ = chosen_ = 0;
  ring_ = nullptr;
}

void Recorder::pause() {
  wanted_ = 0;
  end_run();
  if (attached()) ring_->paused.store(true, std::memory_order_relaxed);
}

void Recorder::resume() {
  wanted_ = chosen_;
  if (attached()) ring_->paused.store(false, std::memory_order_relaxed);
}

Handle Recorder::define(const ObjectInfo& object) {
  if (chosen_ == 0) return {};
  if (is_shared(object.type) && !object.path.empty() && !path_matches(patterns_, object.path))
    return {Handle::filtered_out};
  if (unused_.empty()) {
    if (users_.size() > max_handle) return {max_handle};
    unused_.push_back(static_cast<std::uint32_t>(users_.size()));
    users_.push_back(0);
  }
  const Handle handle{unused_.back()};
  unused_.pop_back();
  users_[handle.value] = 1;
  const Bytes encoded =
      encode(handle.value < max_handle ? object : ObjectInfo{.type = object.type, .path = "(others)"});
  end_run();
  for (std::size_t done = 0; done < encoded.size();) {
    if (head_ == checkpoint_ && !make_room()) break;
    const std::size_t size = std::min(definition_piece_bytes, encoded.size() - done);
    Record& slot = slots_[head_ & slot_mask_];
    std::memcpy(static_cast<void*>(&slot), encoded.data() + done, size);
    done += size;
    slot.key = make_key(handle.value, done == encoded.size() ? definition_end : definition_piece, Reach::local);
    slot.peer = static_cast<std::int32_t>(size);
    slot.count.store(1, std::memory_order_relaxed);
    ring_->head.store(++head_, std::memory_order_release);
  }
  return handle;
}

Handle Recorder::named(ObjectType type, std::string_view path) {
  constexpr std::size_t most_names = 512;
  auto& names = names_[type];
  auto known = names.find(path);
  if (known == names.end()) {
    if (names.size() == most_names) {
      for (const auto& entry : std::exchange(names, {})) forget(entry.second);
    }
    known = names.emplace(path, define({.type = type, .path = std::string(path)})).first;
  }
  if (is_counted(known->second)) ++users_[known->second.value];
  return known->second;
}

void Recorder::forget(Handle object) {
  if (is_counted(object) && --users_[object.value] == 0) unused_.push_back(object.value);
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
  const std::int64_t time = clock_->now_ordered();
  if (object.value == Handle::filtered_out) return time;
  end_run();
  push(make_key(object.value, kind, details.reach), time, start_ns == Started::untimed ? 0 : time - start_ns,
       details.offset, details.bytes, details.span, details.peer);
  return time;
}

void Recorder::mark(Kind kind, std::int64_t duration_ns) {
  end_run();
  push(make_key(0, kind, Reach::local), clock_->now(), duration_ns, 0, 0, 0, no_peer);
}

std::uint64_t Recorder::free_slots() const { return slot_mask_ + 1 - (head_ - ring_->tail.load()); }

bool Recorder::make_room() {
  const std::uint64_t quarter = (slot_mask_ + 1) / 4;
  std::int64_t stalled_ns = 0;
  if (free_slots() <= 2 * quarter) rings_->wake_collector();
  if (free_slots() == 0) {
    const std::int64_t start = clock_->now();
    if (!wait_for_collector()) {
      ring_->dropped.fetch_add(1, std::memory_order_relaxed);
      end_run();
      return false;
    }
    stalled_ns = clock_->now() - start;
  }
  checkpoint_ = head_ + std::min(free_slots(), quarter);
  ring_->stalled_ns.fetch_add(stalled_ns, std::memory_order_relaxed);
  return true;
}

bool Recorder::wait_for_collector() {
  std::uint64_t heartbeat = rings_->heartbeat();
  if (heartbeat == dead_heartbeat_) return false;
  // Counting naps, rather than reading the clock, lets a job that was suspended as a whole go on without loss.
  const std::chrono::nanoseconds nap = std::min<std::chrono::nanoseconds>(patience_, std::chrono::milliseconds(50));
  for (std::chrono::nanoseconds silence{}; silence < patience_; silence += nap) {
    ring_->producer_waits.store(1);
    if (free_slots() > 0) return true;
    futex_wait(ring_->producer_waits, 1, nap);
    if (const std::uint64_t latest = rings_->heartbeat(); latest != std::exchange(heartbeat, latest)) silence = -nap;
  }
  dead_heartbeat_ = heartbeat;
  return false;
}

}  // namespace plenum::trace
