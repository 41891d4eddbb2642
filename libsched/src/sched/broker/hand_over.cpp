// How tasks move from a busy worker to an idle one without `duplicates`.
//
// They are recalled, and become unassigned only once it is known that the holder has not started them. The holder says
// so between two tasks. While it is in a long one, its server says which that is, and all that come after it are free.

#include "sched/broker/run.hpp"

#include <utility>

namespace plenum::sched {

void Run::ask_to_hand_over(Slot idle, Slot busy, Intervals tasks) {
  hands_[idle].awaits_hand_over = true;
  hands_[busy].takers.push_back(idle);
  out_.send(hands_[busy].worker, Recall{std::move(tasks), true});
}

void Run::halted(Slot slot, const Halted& halt) {
  Hand& hand = hands_[slot];
  bool later = false;
  for (Interval tasks : hand.unreported) {
    if (tasks.contains(halt.task)) {
      later = true;
      tasks.begin = halt.task + 1;
    }
    for (const Interval recalled : halt.recalled) {
      if (const Interval part = overlap(tasks, recalled); later && !part.empty()) release(slot, part);
    }
  }
  end_hand_over(hand);
}

void Run::end_hand_over(Hand& holder) {
  for (const Slot taker : std::exchange(holder.takers, {})) hands_[taker].awaits_hand_over = false;
}

}  // namespace plenum::sched
