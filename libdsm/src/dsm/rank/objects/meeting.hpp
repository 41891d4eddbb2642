#pragma once

#include "dsm/rank/session/session.hpp"

namespace plenum::dsm {

/// One collective call, as a member makes it.
struct Call {
  std::uint64_t signature;                  ///< differs if `text` does
  detail::FunctionRef<std::string()> text;  ///< such as "allreduce<double>(sum)"
  Bytes value{};                            ///< for all members to see
};

/// What came of it. The values last until this rank's next collective call in the group.
struct Outcome {
  struct Value {
    int rank;
    Bytes bytes;
  };
  std::vector<Value> values;  ///< those that are not empty, in rank order
  message::Tally tally;       ///< empty if all members met in memory and agreed

  bool agreed() const { return tally.calls.size() <= 1; }
};

/// A member's way to meet the others. In one domain they meet in memory, and go on to the server only with a large
/// value, a disagreement or an absence: every member sees the same slots, so all decide alike.
class MeetingPlace {
 public:
  MeetingPlace(Session& session, GroupId group, int rank, int size, std::shared_ptr<std::byte> slots)
      : session_(session), group_(group), rank_(rank), size_(size), slots_(std::move(slots)) {}

  /// A release and an acquire.
  const Outcome& meet(const Call&);

 private:
  bool meet_in_memory(const Call&);
  void meet_at_server(const Call&);
  MeetingSlot& slot(int rank) const { return reinterpret_cast<MeetingSlot*>(slots_.get())[2 * rank + round_ % 2]; }

  Session& session_;
  GroupId group_;
  int rank_, size_;
  std::shared_ptr<std::byte> slots_;
  std::uint64_t round_ = 0;
  Outcome outcome_;
};

}  // namespace plenum::dsm
