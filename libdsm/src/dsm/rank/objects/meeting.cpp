#include "dsm/rank/objects/meeting.hpp"

namespace plenum::dsm {

const Outcome& MeetingPlace::meet(const Call& call) {
  session_.line().check_doom();
  session_.meetings.store(session_.meetings.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  outcome_.values.clear();
  if (!outcome_.tally.calls.empty()) outcome_.tally = {};
  if (!slots_ || !meet_in_memory(call)) meet_at_server(call);
  return outcome_;
}

bool MeetingPlace::meet_in_memory(const Call& call) {
  session_.releases().release_locally(true);
  ++round_;
  MeetingSlot& mine = slot(rank_);
  mine.signature = call.signature;
  mine.stamp = session_.stamp;
  mine.size = call.value.size() <= mine.value.size() ? call.value.size() : MeetingSlot::spilled;
  if (mine.size != MeetingSlot::spilled) std::ranges::copy(call.value, mine.value.begin());
  mine.round = round_;

  int arrived = 0;
  bool absence = false;
  const auto decided = [&] {
    for (; arrived < size_; ++arrived) {
      const MeetingSlot& other = slot(arrived);
      if (other.round == round_) continue;
      // A member that arrived and then left was present.
      absence = other.departure != Departure::none && other.round != round_;
      return absence;
    }
    return true;
  };
  if (decided()) {
    session_.link().wake_ranks();  // the last to arrive always gets here
  } else {
    session_.line().wait(decided);
  }
  if (absence) return false;

  for (int rank = 0; rank < size_; ++rank) {
    const MeetingSlot& other = slot(rank);
    if (other.signature != call.signature || other.size == MeetingSlot::spilled) return false;
    if (other.size > 0) outcome_.values.push_back({rank, Bytes(other.value).first(other.size)});
    session_.stamp = std::max(session_.stamp, other.stamp + 1);
  }
  return true;
}

void MeetingPlace::meet_at_server(const Call& call) {
  message::Arrive arrive{group_, 0, {.stamp = session_.stamp, .calls = {{rank_, call.text()}}}};
  if (!call.value.empty()) {
    Buffer packed;
    pack(packed, rank_);
    pack(packed, call.value);
    arrive.tally.values.assign(packed.data(), packed.data() + packed.size());
  }
  session_.releases().publish(true);
  outcome_.tally = session_.line().call<message::Proceed>(arrive).tally;
  session_.stamp = outcome_.tally.stamp + 1;
  outcome_.values.clear();
  for (Bytes rest = outcome_.tally.values; !rest.empty();) {
    Outcome::Value& value = outcome_.values.emplace_back();
    unpack(rest, value.rank);
    unpack(rest, value.bytes);
  }
  std::ranges::sort(outcome_.values, {}, &Outcome::Value::rank);
}

}  // namespace plenum::dsm
