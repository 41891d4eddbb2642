#include "dsm/rank/mutex_client.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

using detail::LockMode;

MutexClient::MutexClient(const Attachment& attachment)
    : ObjectClient(attachment),
      local_(session_.seat().local),
      local_ranks_(static_cast<int>(std::ranges::count(session_.job().seats, session_.self().domain, &Seat::domain))),
      memory_(session_.link().segment().map(attachment.offset, MutexCell::bytes(local_ranks_))),
      cell_(memory_.get(), local_ranks_) {}

MutexClient::~MutexClient() {
  if (held_ != LockMode::none) --session_.locks_held;
}

void MutexClient::check_free() const {
  check_open();
  if (held_ != LockMode::none) misuse("this rank holds it already, and it is not recursive; unlock it first");
}

void MutexClient::let_go(LockMode mode) {
  std::uint64_t word = 0;
  if (mode == LockMode::exclusive) {
    word = cell_.word().fetch_sub(local_ + 1);
  } else {
    cell_.remove_reader(local_);
    word = cell_.word().load();
  }
  if ((word & MutexCell::watched) != 0) session_.notify(message::Unlocked{descriptor_.id});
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
  const auto reply = session_.call<message::Locked>(message::Lock{descriptor_.id, mode, trying ? 1U : 0U});
  if (reply.outcome == message::Locked::owner_lost) {
    session_.send(message::Unlocked{descriptor_.id});
    session_.sync();  // so that it is free for any rank that this one tells
    throw RankLost(
        fmt::format("rank {}: {}: rank {} left while it held it, so what it guards may be half written; it is "
                    "free now",
                    session_.self().rank, describe(descriptor_), reply.lost_rank));
  }
  return reply.outcome == message::Locked::granted;
}

void MutexClient::hold(LockMode mode, trace::Started started, bool remote) {
  held_ = mode;
  ++session_.locks_held;
  session_.acquire();
  if (!session_.recorder.attached()) return;
  held_since_ = session_.recorder.since(started.time_ns, trace::Kind::lock_wait, handle_,
                                        {.offset = mode == LockMode::shared ? 1U : 0U,
                                         .reach = remote ? trace::Reach::intra_group : trace::Reach::local});
}

void MutexClient::lock(LockMode mode) {
  check_free();
  if (take(mode)) return hold(mode, {}, false);
  const TracedState waiting(session_.recorder, trace::State::lock);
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
  session_.check_doom();
  if (take(mode)) {
    hold(mode, {}, false);
    return true;
  }
  if ((cell_.word().load() & MutexCell::owner) != 0) return false;
  const TracedState waiting(session_.recorder, trace::State::lock);
  if (!ask(mode, true)) return false;
  hold(mode, waiting.started, !descriptor_.in_one_domain());
  return true;
}

void MutexClient::unlock(LockMode mode) {
  if (held_ != mode) {
    check_open();
    misuse(held_ == LockMode::none     ? "this rank does not hold it, and only its holder may unlock it"
           : held_ == LockMode::shared ? "this rank holds it shared; call unlock_shared()"
                                       : "this rank holds it exclusively; call unlock()");
  }
  held_ = LockMode::none;
  --session_.locks_held;
  if (!session_.is_open()) return;  // a guard may outlive the runtime, and its destructor must not throw
  session_.release_locally();
  session_.recorder.since(held_since_, trace::Kind::lock_hold, handle_, {.offset = mode == LockMode::shared ? 1U : 0U});
  let_go(mode);
}

}  // namespace plenum::dsm
