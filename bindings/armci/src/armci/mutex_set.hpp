#pragma once

#include "armci/groups.hpp"
#include "dsm/port/window.hpp"

#include <thread>

namespace plenum::armci {

/// Mutexes that each member of a group hosts some of. A program may ask for thousands on every rank, so each is only a
/// word: the tail of a queue of waiters (Mellor-Crummey and Scott), each of which watches its own memory.
class MutexSet {
 public:
  /// Collective.
  MutexSet(std::shared_ptr<const Party>, int count);
  /// Throws UsageError if this rank holds a mutex, for which others may be waiting.
  void check_free() const;
  /// Collective, and the last call.
  void close();

  /// Returns false only if it is taken, and `waits` is false. `proc`, the host, is a rank of the world.
  /// A thread may lock a mutex again, since Global Arrays maps all of its own to a single one.
  bool lock(int mutex, int proc, bool waits);
  void unlock(int mutex, int proc);

 private:
  /// A waiter's place in a queue. Its name is its offset in the window, plus 1.
  struct Node {
    std::atomic<std::int64_t> next, granted;
  };
  struct Hold {
    std::uint64_t node;
    std::thread::id thread;
    std::int64_t since_ns;
    std::uint64_t repeats = 0;
  };

  int member_of(int proc) const;
  bool lock_again(std::uint64_t tail);
  std::uint64_t tail_of(int mutex, int host) const;
  Node& node_at(std::uint64_t offset) const { return *reinterpret_cast<Node*>(window_.base() + offset); }
  std::uint64_t take_node();
  void give_back(std::uint64_t node);
  void store(std::uint64_t offset, std::int64_t value);
  std::int64_t record(std::int64_t start_ns, bool is_wait, int mutex, int host) const;

  const std::shared_ptr<const Party> party_;
  const dsm::Member member_;
  dsm::Window window_;  // each share has the nodes, and then the tails

  std::mutex mutex_;
  std::map<std::uint64_t, Hold> holds_;  // by tail
  std::vector<std::uint64_t> free_nodes_;
  std::uint64_t used_nodes_ = 0;
};

}  // namespace plenum::armci
