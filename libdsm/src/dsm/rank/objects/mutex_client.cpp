#include "dsm/rank/objects/mutex_client.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

using detail::LockMode;

namespace {

trace::Tie tie_of(LockMode mode) { return mode == LockMode::shared ? trace::Tie::shared_lock : trace::Tie::object; }

}  // namespace

MutexClient::MutexClient(const Attachment& attachment)
    : ObjectClient(attachment),
      local_(session_.seat().local),
      local_ranks_(static_cast<int>(std::ranges::count(session_.job().seats, session_.self().domain, &Seat::domain))),
      memory_(session_.link().segment().map(attachment.offset, MutexCell::bytes(local_ranks_))),
      cell_(memory_.get(), local_ranks_) {}

MutexClient::~MutexClient() {
  if (const int holds = (holder_ != 0 ? 1 : 0) + static_cast<int>(sharers_.size()); holds > 0)
    session_.threads().current().count_lock(-holds);
}

void MutexClient::check_free() const {
  check_open();
  const std::uint64_t thread = session_.threads().current().serial;
  bool holds = holder_.load(std::memory_order_relaxed) == thread;
  if (is_shared_.load(std::memory_order_relaxed)) {
    const std::scoped_lock lock(session_.latch());
    holds |= std::ranges::count(sharers_, thread, &Hold::thread) > 0;
  }
  if (holds) misuse("this thread holds it already, and it is not recursive; unlock it first");
}

void MutexClient::let_go(LockMode mode) {
  std::uint64_t word = 0;
  if (mode == LockMode::exclusive) {
    word = cell_.word().fetch_sub(local_ + 1);
  } else {
    cell_.remove_reader(local_);
    word = cell_.word().load();
  }
  if ((word & MutexCell::watched) != 0) session_.line().notify(message::Unlocked{descriptor_.id});
}

bool MutexClient::take(LockMode mode) {
  std::uint64_t word = cell_.word().load(std::memory_order_relaxed);
  if (mode == LockMode::exclusive) {
    if (word != 0 || cell_.has_readers() || !cell_.word().compare_exchange_strong(word, local_ + 1)) return false;
    if (!cell_.has_readers()) return true;
  } else {
    constexpr std::uint64_t obstacles = MutexCell::owner | MutexCell::no_readers;
    if ((word & obstacles) != 0) return false;
    cell_.add_reader(local_);
    if ((cell_.word().load() & obstacles) == 0) return true;
  }
  let_go(mode);
  return false;
}

bool MutexClient::ask(LockMode mode, bool trying) {
  const auto reply = session_.line().call<message::Locked>(message::Lock{descriptor_.id, mode, trying ? 1U : 0U});
  if (reply.outcome == message::Locked::owner_lost) {
    session_.line().send(message::Unlocked{descriptor_.id});
    session_.line().sync();  // so that it is free for any rank that this one tells
    throw RankLost(
        fmt::format("rank {}: {}: rank {} left while it held it, so what it guards may be half written; it is "
                    "free now",
                    session_.self().rank, describe(descriptor_), reply.lost_rank));
  }
  // The server may be another process. These loads order this thread after the last holder within this one too.
  static_cast<void>(cell_.word().load());
  static_cast<void>(cell_.is_reader(local_));
  return reply.outcome == message::Locked::granted;
}

void MutexClient::hold(LockMode mode, trace::Started started, bool remote) {
  ThreadContext& thread = session_.threads().current();
  session_.detour().views().for_each([](LiveView& view) { view.publish(); });
  thread.count_lock(1);
  std::int64_t since = 0;
  if (thread.recorder->attached()) {
    since = thread.recorder->since(started.time_ns, trace::Kind::lock_wait, handle_,
                                   {.offset = mode == LockMode::shared ? 1U : 0U,
                                    .reach = remote ? trace::Reach::intra_group : trace::Reach::local});
  }
  if (mode == LockMode::exclusive) {
    holder_.store(thread.serial, std::memory_order_relaxed);
    held_since_ = since;
  } else {
    const std::scoped_lock lock(session_.latch());
    sharers_.push_back({thread.serial, since});
    is_shared_.store(true, std::memory_order_relaxed);
  }
  session_.releases().acquire();
  session_.trace_acquire(tie_of(mode), descriptor_.id);
}

/// Any thread of the rank may unlock.
std::int64_t MutexClient::end_hold(LockMode mode) {
  session_.detour().views().for_each([](LiveView& view) { view.publish(); });
  const bool is_exclusive = holder_.load(std::memory_order_relaxed) != 0;
  if (mode == LockMode::exclusive && is_exclusive) {
    holder_.store(0, std::memory_order_relaxed);
    return held_since_;
  }
  std::unique_lock lock(session_.latch());
  if (mode == LockMode::shared && !sharers_.empty()) {
    auto mine = std::ranges::find(sharers_, session_.threads().current().serial, &Hold::thread);
    if (mine == sharers_.end()) mine = sharers_.begin();
    const std::int64_t since = mine->since;
    sharers_.erase(mine);
    is_shared_.store(!sharers_.empty(), std::memory_order_relaxed);
    return since;
  }
  check_open();
  misuse(is_exclusive       ? "this rank holds it exclusively; call unlock()"
         : sharers_.empty() ? "this rank does not hold it, and only its holder may unlock it"
                            : "this rank holds it shared; call unlock_shared()");
}

void MutexClient::lock(LockMode mode) {
  check_free();
  if (take(mode)) return hold(mode, {}, false);
  const TracedState waiting(session_.recorder(), trace::State::lock);
  bool taken = false, remote = false;
  session_.link().spin([&] {
    remote = (cell_.word().load(std::memory_order_relaxed) & MutexCell::away) != 0;
    return remote || (taken = take(mode));
  });
  if (!taken) ask(mode, false);
  hold(mode, waiting.started, remote);
}

bool MutexClient::try_lock(LockMode mode) {
  check_free();
  session_.line().check_doom();
  if (take(mode)) {
    hold(mode, {}, false);
    return true;
  }
  if ((cell_.word().load() & MutexCell::owner) != 0) return false;
  const TracedState waiting(session_.recorder(), trace::State::lock);
  if (!ask(mode, true)) return false;
  hold(mode, waiting.started, !descriptor_.in_one_domain());
  return true;
}

void MutexClient::unlock(LockMode mode) {
  const std::int64_t since = end_hold(mode);
  session_.threads().current().count_lock(-1);
  if (!session_.is_open()) return;  // a guard may outlive the runtime, and its destructor must not throw
  session_.trace_release(tie_of(mode), descriptor_.id);
  session_.releases().release_locally();
  session_.recorder().since(since, trace::Kind::lock_hold, handle_, {.offset = mode == LockMode::shared ? 1U : 0U});
  let_go(mode);
}

}  // namespace plenum::dsm
