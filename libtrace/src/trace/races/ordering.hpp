#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "trace/model/order.hpp"
#include "trace/races/clock.hpp"
#include "trace/races/mark.hpp"
#include "trace/views/axes.hpp"

namespace plenum::trace {

/// What happens before what. It takes a trace's rows in an order in which each release precedes its acquires.
class Ordering {
 public:
  explicit Ordering(const Summary& summary);

  /// Takes a release, an acquire or a row on the order of threads.
  void add(const Event& event);
  /// False for a receive from MPI whose sender's row has yet to come.
  bool is_ready(const Event& event) const;

  /// The mark of an access. Nothing if it does not count: a task's, once the task's run has ended without it.
  std::optional<Mark> mark(const Event& event, Deed deed, bool by_any_thread);
  /// Whether an earlier access happens before the latest one.
  bool precedes(const Mark& earlier, const Mark& latest) const;

  std::int32_t rank_of(const Mark& mark) const { return slots_.rank(strands_[mark.strand].slot); }
  /// The trace's number for the thread, if it is known.
  std::optional<std::uint32_t> thread_of(const Mark& mark) const;
  /// Those with several threads, whose order among themselves the trace does not have.
  std::vector<int> ranks_taken_whole() const;

 private:
  struct Strand {
    std::size_t slot;
    VectorClock clock{};
    std::uint32_t thread = 0;
    std::uint64_t epoch = 0;
    std::deque<std::pair<std::uint64_t, VectorClock>> epochs{};  // the last few that ended, with their last clocks
    std::int64_t acquired_in = no_task;                          // the task of its last acquire
    std::uint32_t acquired_at = 0;                               // and the tick
  };
  struct Rank {
    std::uint32_t whole = 0;  // the strand that stands for any of its threads
    bool has_thread_order = false;
    std::map<std::uint64_t, std::uint32_t> tracked;  // strands, by the tracker's numbers
    std::vector<std::uint32_t> threads;              // strands, by the trace's numbers
    VectorClock published;                           // by Runtime::release()
    VectorClock heard;                               // what others had published before they told this rank
    std::set<std::uint64_t> atomics;                 // the arrays that it has had atomics on since its last acquire
    std::uint32_t run = 0;
  };
  /// Where some release and others acquire, once each.
  struct Gathering {
    VectorClock clock;
    std::uint64_t releases = 0, acquires = 0;
  };
  struct Run {
    std::uint32_t number = 0;
    std::vector<std::size_t> slots{};
    Gathering end{};
  };
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  std::uint32_t add_strand(std::size_t slot);
  std::uint32_t strand_of(const Event& event) const;
  void publish(std::uint32_t strand, VectorClock& into);
  void publish_all(const Run& run, VectorClock& into);
  void release(const Event& event, Rank& rank);
  void acquire(const Event& event, Rank& rank);
  void hear(const Event& event, Rank& rank);
  void order_threads(const Event& event, Rank& rank);

  const Summary& summary_;
  RankSlots slots_;
  std::vector<Strand> strands_;
  std::vector<Rank> ranks_;  // by slot
  std::unordered_map<std::uint64_t, VectorClock> objects_, sharers_, atomics_;
  std::map<Key, Gathering> meetings_;
  std::unordered_map<std::uint64_t, std::uint64_t> group_sizes_;
  std::map<Key, Run> runs_;
  std::unordered_map<std::uint32_t, Run*> live_runs_;  // by number, until the first member leaves
  std::uint32_t last_run_ = 0;
  std::unordered_map<std::uint64_t, std::deque<VectorClock>> messages_;
  std::unordered_map<std::uint64_t, Gathering> collectives_;
};

}  // namespace plenum::trace
