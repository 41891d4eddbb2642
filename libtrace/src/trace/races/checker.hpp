#pragma once

#include <deque>
#include <map>

#include "trace/races/shadow.hpp"
#include "trace/sources/source_lines.hpp"

namespace plenum::trace {

/// Replays an exact trace, and tells of each pair of accesses that races.
class Checker {
 public:
  static constexpr KindSet kinds =
      kinds_of(Kind::get, Kind::put, Kind::fill, Kind::accumulate, Kind::atomic, Kind::touch, Kind::release,
               Kind::acquire, Kind::thread_order, Kind::home_free);

  /// A store through a read view comes as a race with that view.
  Checker(const Summary& summary, Shadow::OnRace on_race);

  /// Takes rows in order of time.
  void add(const Event& event);
  void finish();

  const Ordering& ordering() const { return ordering_; }
  std::uint64_t accesses() const { return accesses_; }
  bool has_view_stores() const { return has_view_stores_; }
  /// Those of read views whose loads the trace does not show.
  const SiteWeights& unseen_loads() const { return unseen_loads_; }

 private:
  bool resume(std::int64_t gives_up_before_ns);
  void play(const Event& event);
  void access(const Event& event, Deed deed, bool is_box, bool by_any_thread);

  const Summary& summary_;
  Shadow::OnRace on_race_;
  Ordering ordering_;
  Shadow shadow_;
  // By node. Only Plenum's own messages correct the clocks, so one of MPI's may seem to arrive before it was sent. The
  // rows of the receiver's node then wait for it.
  std::map<std::int32_t, std::deque<Event>> waiting_;
  std::uint64_t accesses_ = 0;
  bool has_view_stores_ = false;
  SiteWeights unseen_loads_;
};

}  // namespace plenum::trace
