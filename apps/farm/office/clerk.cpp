#include "farm/office/clerk.hpp"

namespace plenum::farm {
namespace {

/// As in GNU parallel, a median needs this many successes.
constexpr std::size_t fewest_times = 3;

}  // namespace

Clerk::Clerk(std::uint64_t tasks, const Settings& settings, Records& records, Send send)
    : most_tries_(settings.tries),
      timeout_(settings.timeout),
      records_(records),
      send_(std::move(send)),
      finished_(tasks) {}

void Clerk::receive(int worker, const ToClerk& message, Clock::time_point now) {
  if (message.kind == ToClerk::Kind::claim) {
    const Claim claim{worker, message.task};
    if (!serve(claim, now)) waiting_.push_back(claim);
  } else if (message.kind == ToClerk::Kind::lost) {
    std::erase_if(waiting_, [&](const Claim& claim) { return claim.worker == worker; });
    release(worker);
  } else if (const auto found = running_.find(worker); found != running_.end()) {
    records_.add(found->second.task, message.out, message.err);
    if (message.kind == ToClerk::Kind::ended) end(worker, found->second, message.ending, now);
  }
}

bool Clerk::serve(const Claim& claim, Clock::time_point now) {
  if (stopped_ || finished_.at(claim.task)) {
    if (stopped_) send_(claim.worker, {ToWorker::Kind::stop});
    send_(claim.worker, {ToWorker::Kind::done});
    return true;
  }
  if (held_.contains(claim.task) || !records_.has_room()) return false;
  held_.insert(claim.task);
  start(claim.worker, running_.insert_or_assign(claim.worker, Running{claim.task}).first->second, now);
  return true;
}

void Clerk::start(int worker, Running& running, Clock::time_point now) {
  running = {running.task, running.tries + 1, now};
  ToWorker order = records_.begin(running.task);
  order.timeout = timeout_.fixed;
  send_(worker, order);
}

void Clerk::end(int worker, Running& running, const Ending& ending, Clock::time_point now) {
  const bool is_final = ending.succeeded() || running.tries >= most_tries_;
  if (!is_final && !stopped_) return start(worker, running, now);
  if (is_final) {
    finished_[running.task] = true;
    records_.finish(running.task, ending);
  }
  if (ending.succeeded() && timeout_.of_median > 0) note_time(ending.seconds);
  release(worker);
  send_(worker, {ToWorker::Kind::done});
}

void Clerk::release(int worker) {
  if (const auto running = running_.extract(worker)) held_.erase(running.mapped().task);
}

void Clerk::note_time(double seconds) {
  shorter_.push(static_cast<float>(seconds));
  longer_.push(shorter_.top());
  shorter_.pop();
  if (longer_.size() <= shorter_.size() + 1) return;
  shorter_.push(longer_.top());
  longer_.pop();
}

void Clerk::tick(Clock::time_point now) {
  for (std::size_t left = waiting_.size(); left > 0; --left) {
    const Claim claim = waiting_.front();
    waiting_.pop_front();
    if (!serve(claim, now)) waiting_.push_back(claim);
  }
  if (shorter_.size() + longer_.size() < fewest_times) return;
  const std::chrono::duration<double> limit(longer_.top() * timeout_.of_median);
  for (auto& [worker, running] : running_) {
    if (now - running.since > limit && !std::exchange(running.expired, true)) send_(worker, {ToWorker::Kind::expire});
  }
}

void Clerk::stop() {
  if (std::exchange(stopped_, true)) return;
  for (const auto& [worker, running] : running_) send_(worker, {ToWorker::Kind::stop});
}

void Clerk::fail_rest(const Ending& ending) {
  for (std::uint64_t task = 0; task < finished_.size(); ++task) {
    if (finished_[task]) continue;
    finished_[task] = true;
    records_.finish(task, ending);
  }
}

}  // namespace plenum::farm
