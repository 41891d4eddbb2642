#include "dsm/rank/thread/threads.hpp"

#include <algorithm>
#include <list>

namespace plenum {

[[gnu::tls_model("initial-exec")]] constinit thread_local detail::ThreadMark detail::this_thread;

namespace dsm {

/// Keeps the runtime's address from being used again while the thread's mark may hold it.
struct Threads::Membership {
  explicit Membership(std::shared_ptr<Threads> of) : threads(std::move(of)), context(threads->add()) {}
  ~Membership() { threads->remove(context); }
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;

  std::shared_ptr<Threads> threads;
  ThreadContext& context;
};

void Threads::enter() {
  struct AtEnd {
    ~AtEnd() { end_thread(); }
  };
  thread_local const AtEnd at_end;

  detail::ThreadMark& mark = detail::this_thread;
  if (mark.memberships == nullptr) mark.memberships = new std::list<Membership>;
  auto& memberships = *static_cast<std::list<Membership>*>(mark.memberships);
  mark.runtime = nullptr;
  memberships.remove_if([this](const Membership& old) { return old.threads.get() != this && old.threads->closed_; });
  auto mine = std::ranges::find(memberships, this, [](const Membership& one) { return one.threads.get(); });
  if (mine == memberships.end()) mine = memberships.emplace(mine, shared_from_this());
  mark = {this, &mine->context, mine->context.index, &memberships};
}

void Threads::end_thread() {
  delete static_cast<std::list<Membership>*>(std::exchange(detail::this_thread, {}).memberships);
}

ThreadContext& Threads::add() {
  const std::scoped_lock lock(mutex_);
  auto place = std::ranges::find(contexts_, nullptr, &std::unique_ptr<ThreadContext>::get);
  const auto index = static_cast<std::uint32_t>(place - contexts_.begin());
  std::unique_ptr<trace::Recorder> recorder = index > 0 ? recorder_.fork(index) : nullptr;  // may throw
  if (place == contexts_.end()) place = contexts_.emplace(place);
  ThreadContext& context = *(*place = std::make_unique<ThreadContext>());
  context.index = index;
  context.serial = ++last_serial_;
  context.own_recorder = std::move(recorder);
  context.recorder = context.index > 0 ? context.own_recorder.get() : &recorder_;
  return context;
}

void Threads::remove(const ThreadContext& context) {
  const std::scoped_lock lock(mutex_);
  locks_of_the_ended_ += context.locks;
  contexts_[context.index].reset();
  while (!contexts_.empty() && !contexts_.back()) contexts_.pop_back();
}

std::size_t Threads::count() const {
  const std::scoped_lock lock(mutex_);
  return contexts_.size() - std::ranges::count(contexts_, nullptr, &std::unique_ptr<ThreadContext>::get);
}

int Threads::note_locks() {
  const std::scoped_lock lock(mutex_);
  int total = locks_of_the_ended_;
  for (const auto& context : contexts_) {
    if (!context) continue;
    const int locks = context->locks;
    context->locks_when_diverted.store(locks, std::memory_order_relaxed);
    total += locks;
  }
  return total;
}

}  // namespace dsm
}  // namespace plenum
