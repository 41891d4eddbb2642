#include "dsm/server/fence.hpp"

namespace plenum::dsm {

std::uint64_t Ledger::open(int domain) {
  auto& queue = open_[domain];
  if (queue.empty()) oldest_.emplace(next_, domain);
  queue.push_back(next_);
  return next_++;
}

void Ledger::close(int domain, std::uint64_t ticket) {
  auto& queue = open_.at(domain);
  const auto entry = std::ranges::lower_bound(queue, ticket);
  require(entry != queue.end() && *entry == ticket, "a message is acknowledged that was never sent");
  oldest_.erase({queue.front(), domain});
  queue.erase(entry);
  if (!queue.empty()) oldest_.emplace(queue.front(), domain);
}

bool Ledger::settled(std::uint64_t mark, int except) const {
  for (const auto& [number, domain] : oldest_) {
    if (domain != except) return number >= mark;
  }
  return true;
}

bool Ledger::awaits(int domain) const {
  const auto queue = open_.find(domain);
  return queue != open_.end() && !queue->second.empty();
}

void Fence::acknowledge_push(Peer to, std::uint64_t ticket) {
  if (is_pair_) return post_.send_along(to.domain, message::InvalidateAck{ticket});
  post_.send(to, message::InvalidateAck{ticket});
}

void Fence::when_settled(std::function<void()> callback) {
  if (is_pair_ && invalidations_.awaits(1 - domain_)) post_.send({1 - domain_}, message::Hurry{});
  callbacks_.emplace_back(Marks{writes_.mark(), invalidations_.mark()}, std::move(callback));
}

Buffer& Fence::stream_behind(Queues& queues, Peer to, std::uint64_t write_mark) {
  const Marks marks{write_mark, invalidations_.mark()};
  if (to.domain == domain_ || (!queues.contains(to.domain) && passed(marks, to.domain))) return post_.stream_to(to);
  return queues[to.domain].emplace_back(Held{marks, {}}).stream;
}

void Fence::release(Queues& queues) {
  for (auto entry = queues.begin(); entry != queues.end();) {
    auto& [domain, queue] = *entry;
    for (; !queue.empty() && passed(queue.front().marks, domain); queue.pop_front()) {
      post_.stream_to({domain}).append(queue.front().stream);
    }
    entry = queue.empty() ? queues.erase(entry) : std::next(entry);
  }
}

void Fence::advance() {
  release(answers_);
  release(signals_);
  while (!callbacks_.empty() && passed(callbacks_.front().first, Ledger::no_domain)) {
    const auto callback = std::move(callbacks_.front().second);
    callbacks_.pop_front();
    callback();
  }
}

}  // namespace plenum::dsm
