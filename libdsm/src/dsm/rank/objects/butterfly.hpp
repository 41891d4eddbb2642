#pragma once

#include "dsm/rank/objects/trays.hpp"

namespace plenum::dsm {

/// Combines a vector from each member of a group, and gives all the result. In each stage up to `radix` members split
/// what they have left among them, and afterwards they pass the results back the same way. So a member sends and
/// receives about twice the vector, whatever the size of the group, and each element is combined on one member, in an
/// order that depends only on that size.
class Butterfly {
 public:
  static constexpr int radix = 8, everyone = -1;

  /// `meet` is a barrier, and `meetings` counts those so far. Only `source` contributes, unless it is `everyone`.
  struct Party {
    Trays& trays;
    int rank, size, source;
    const std::uint64_t& meetings;
    detail::FunctionRef<void()> meet;
  };

  Butterfly(const Party&, const detail::Type&, Action);
  /// For at most Trays::chunk_bytes.
  void run(std::span<std::byte> values);

 private:
  int member_at(int seat) const { return seat < pairs_ ? 2 * seat : seat + pairs_; }
  bool has_values(int first_member, int end) const;
  void leave(int member, std::size_t place, Bytes values) {
    party_.trays.leave(member, party_.meetings + 1, place, values);
  }
  const std::byte* meet();
  void exchange(std::span<std::byte> values, int distance);

  const Party party_;
  const detail::Type type_;
  const Action action_;
  /// The stages need a number of seats that is a power of the radix times one digit. So the first members sit in pairs.
  int seats_, pairs_, seat_;
  bool is_seated_;
};

}  // namespace plenum::dsm
