#include "armci/mutex_set.hpp"

#include "armci/refuse.hpp"
#include "trace/record/recorder.hpp"

namespace plenum::armci {
namespace {

using Atomic = dsm::Window::Atomic;

constexpr std::size_t word_bytes = sizeof(std::int64_t);
/// As many as Global Arrays can make. Nodes that are never used take no pages.
constexpr std::uint64_t most_holds = 32768, nodes_bytes = most_holds * 2 * word_bytes;

}  // namespace

MutexSet::MutexSet(std::shared_ptr<const Party> party, int count)
    : party_(std::move(party)),
      member_(party_->group()),
      window_(party_->group(), "ARMCI_Create_mutexes", nodes_bytes + count * word_bytes) {}

void MutexSet::check_free() const {
  if (!holds_.empty()) refuse("this rank still holds {} of the mutexes; unlock them first", holds_.size());
}

void MutexSet::close() {
  check_free();
  party_->group().barrier();
}

int MutexSet::member_of(int proc) const {
  check_rank(proc, member_.job().ranks());
  if (party_->index_of(proc) < 0) refuse("rank {} is not in the group that created these mutexes", proc);
  return party_->index_of(proc);
}

std::uint64_t MutexSet::tail_of(int mutex, int host) const {
  const Range share = window_.share(host);
  const std::uint64_t count = (share.end - share.begin - nodes_bytes) / word_bytes;
  if (mutex < 0 || static_cast<std::uint64_t>(mutex) >= count)
    refuse("there is no mutex {} on rank {}, which created {}", mutex, party_->members()[host], count);
  return share.begin + nodes_bytes + mutex * word_bytes;
}

bool MutexSet::lock_again(std::uint64_t tail) {
  const std::scoped_lock lock(mutex_);
  const auto hold = holds_.find(tail);
  if (hold == holds_.end() || hold->second.thread != std::this_thread::get_id()) return false;
  ++hold->second.repeats;
  return true;
}

std::uint64_t MutexSet::take_node() {
  const std::scoped_lock lock(mutex_);
  if (free_nodes_.empty()) {
    if (used_nodes_ == most_holds) refuse("a rank can hold at most {} mutexes at once", most_holds);
    return window_.share(party_->rank()).begin + used_nodes_++ * sizeof(Node);
  }
  const std::uint64_t node = free_nodes_.back();
  free_nodes_.pop_back();
  return node;
}

void MutexSet::give_back(std::uint64_t node) {
  node_at(node).next = node_at(node).granted = 0;
  const std::scoped_lock lock(mutex_);
  free_nodes_.push_back(node);
}

void MutexSet::store(std::uint64_t offset, std::int64_t value) {
  int first = 0;
  for (int last = party_->size() - 1; first < last;) {
    const int middle = (first + last) / 2;
    window_.share(middle).end <= offset ? first = middle + 1 : last = middle;
  }
  window_.atomic(first, offset, word_bytes, Atomic::swap, value);
}

std::int64_t MutexSet::record(std::int64_t start_ns, bool is_wait, int mutex, int host) const {
  trace::Recorder& recorder = member_.recorder();
  if (!recorder.attached()) return trace::Started::untimed;
  const trace::Handle handle =
      recorder.named(trace::ObjectType::mutex, fmt::format("mutex {} on rank {}", mutex, party_->members()[host]));
  const std::int64_t now = recorder.since(start_ns, is_wait ? trace::Kind::lock_wait : trace::Kind::lock_hold, handle);
  recorder.forget(handle);
  return now;
}

bool MutexSet::lock(int mutex, int proc, bool waits) {
  const int host = member_of(proc);
  const std::uint64_t tail = tail_of(mutex, host);
  if (waits && lock_again(tail)) return true;
  const std::uint64_t node = take_node();
  const auto name = static_cast<std::int64_t>(node + 1);
  const trace::Started started = member_.recorder().begin(trace::State::lock);
  const std::int64_t ahead = window_.atomic(host, tail, word_bytes, waits ? Atomic::swap : Atomic::compare_swap, name);
  if (ahead != 0 && waits) {
    store(ahead - 1 + offsetof(Node, next), name);
    member_.wait_until([&] { return node_at(node).granted != 0; });
  }
  member_.recorder().leave(started);
  if (ahead != 0 && !waits) {
    give_back(node);
    return false;
  }
  const Hold hold{node, std::this_thread::get_id(), record(started.time_ns, true, mutex, host)};
  const std::scoped_lock lock(mutex_);
  holds_.emplace(tail, hold);
  return true;
}

void MutexSet::unlock(int mutex, int proc) {
  const int host = member_of(proc);
  const std::uint64_t tail = tail_of(mutex, host);
  member_.fence();
  std::unique_lock lock(mutex_);
  const auto found = holds_.find(tail);
  if (found == holds_.end()) refuse("this rank does not hold mutex {} on rank {}", mutex, proc);
  if (found->second.repeats-- > 0) return;
  const Hold hold = holds_.extract(found).mapped();
  lock.unlock();
  record(hold.since_ns, false, mutex, host);
  const Node& node = node_at(hold.node);
  const auto name = static_cast<std::int64_t>(hold.node + 1);
  if (node.next != 0 || window_.atomic(host, tail, word_bytes, Atomic::compare_swap, 0, name) != name) {
    member_.wait_until([&] { return node.next != 0; });
    store(node.next - 1 + offsetof(Node, granted), 1);
  }
  give_back(hold.node);
}

}  // namespace plenum::armci
