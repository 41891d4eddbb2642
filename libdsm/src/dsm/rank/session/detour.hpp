#pragma once

#include "dsm/rank/line/latch.hpp"
#include "dsm/rank/session/releases.hpp"
#include "dsm/rank/session/roster.hpp"
#include "dsm/rank/thread/threads.hpp"
#include "dsm/service/diversion.hpp"

namespace plenum::dsm {

/// Where the array writes of all a rank's threads go: to memory, or to a Diversion.
class Detour {
 public:
  Detour(Latch& latch, Threads& threads, Scratch& scratch) : latch_(latch), threads_(threads), scratch_(scratch) {}

  void begin(Diversion&);
  void end();

  /// The name of the diversion, or null if there is none.
  const char* name() const { return name_.load(std::memory_order_relaxed); }
  bool is_on() const { return name() != nullptr; }
  /// Diverted writes are read back only while this stays what it was when they were made.
  std::uint64_t epoch() const { return epoch_.load(std::memory_order_relaxed); }
  /// Whether this thread, or the one that began the diversion, holds a lock that it has taken since.
  bool has_locked_since() {
    const auto has_locked = [](const ThreadContext& thread) { return thread.locks > thread.locks_when_diverted; };
    const ThreadContext* leader = leader_;
    return has_locked(threads_.current()) || (leader != nullptr && has_locked(*leader));
  }
  /// Sets Diversion::objection, if there is a diversion.
  void object(const char* reason);
  bool wants_touches() const { return wants_touches_.load(std::memory_order_relaxed); }
  /// Tells the diversion, if there is one, of a change that is about to pass it by.
  void touch(const Descriptor&, std::uint64_t offset, int home);
  /// Those whose stores are diverted. They publish as locks are taken and let go, to tell what was stored under one.
  SharedList<LiveView>& views() { return views_; }

  // Under the latch:
  Diversion* diversion() const { return diversion_; }
  /// The arrays that threads store to without a call. A diversion stops that.
  Roster<detail::FastPaths>& stored_to() { return stored_to_; }

 private:
  Latch& latch_;
  Threads& threads_;
  Scratch& scratch_;
  std::atomic<const char*> name_ = nullptr;
  std::atomic<std::uint64_t> epoch_ = 1;
  std::atomic<bool> wants_touches_ = false;
  std::atomic<const ThreadContext*> leader_ = nullptr;
  SharedList<LiveView> views_{latch_};
  Diversion* diversion_ = nullptr;
  Roster<detail::FastPaths> stored_to_;
};

}  // namespace plenum::dsm
