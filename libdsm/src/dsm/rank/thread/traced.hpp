#pragma once

#include "trace/record/recorder.hpp"

#include <utility>

namespace plenum::dsm {

/// Shows the rank in a state for as long as it lives.
class TracedState {
 public:
  TracedState(trace::Recorder& recorder, trace::State state) : started(recorder.begin(state)), recorder_(recorder) {}
  TracedState(const TracedState&) = delete;
  TracedState& operator=(const TracedState&) = delete;
  ~TracedState() { recorder_.leave(started); }

  const trace::Started started;

 private:
  trace::Recorder& recorder_;
};

/// One call's entry in the trace: how far it reached, and how long it waited.
class TracedAccess {
 public:
  TracedAccess(trace::Recorder& recorder, bool is_member)
      : recorder_(recorder), reach_(is_member ? trace::Reach::local : trace::Reach::inter_group) {}
  TracedAccess(const TracedAccess&) = delete;
  TracedAccess& operator=(const TracedAccess&) = delete;
  ~TracedAccess() {
    if (waited_) recorder_.leave(started_);
  }

  /// False if no such event will ever be recorded.
  bool may_want(trace::Kind kind, trace::Handle object) const { return recorder_.may_want(kind, object); }

  void reaches(int home) {
    if (reach_ == trace::Reach::local) reach_ = trace::Reach::intra_group;
    home_ = home;
  }
  void waits() {
    if (!std::exchange(waited_, true)) started_ = recorder_.begin(trace::State::access);
  }
  void record(trace::Kind kind, trace::Handle object, std::uint64_t offset, std::uint64_t bytes, std::uint64_t span) {
    if (waited_) {
      recorder_.since(started_.time_ns, kind, object, {offset, bytes, span, reach_, home_});
    } else {
      recorder_.access(kind, object, reach_, offset, bytes, span, home_);
    }
  }

 private:
  trace::Recorder& recorder_;
  trace::Reach reach_;
  int home_ = trace::no_peer;
  bool waited_ = false;
  trace::Started started_;
};

}  // namespace plenum::dsm
