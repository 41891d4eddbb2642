#pragma once

#include "dsm/server/context.hpp"

#include <map>

namespace plenum::dsm {

/// Collective calls. A group's domains form two trees whose roots swap their halves, so that two domains need one
/// message each way. A member that has left counts as absent from every later round. A domain with no member left
/// arrives for each round at once, and a round with no one present ends the group.
class Meetings {
 public:
  explicit Meetings(Context& context) : context_(context) { join({world_group, all_ranks(context.job)}); }

  void on(Peer from, const message::Join&);
  void on(Peer from, const message::Quit&);
  void on(Peer from, const message::Arrive&);
  void on(Peer from, const message::Proceed&);
  void on_departure(int rank, Departure);
  /// Those that a rank of this domain has not left.
  std::vector<GroupId> groups_of(int rank) const;

 private:
  static constexpr int nobody = -1;

  struct Member {
    int group_rank;
    Departure departure = Departure::none;
    bool arrived = false;
    std::uint32_t request = 0;  // with which it did
  };
  struct Group {
    GroupId id;
    int parent = nobody, partner = nobody;
    std::vector<int> children{};
    std::map<int, Member> members{};  // this domain's, by world rank
    Heap::Piece slots{};
    std::uint64_t round = 0;
    message::Tally tally{};
    std::size_t awaited = 0;  // members and children
    bool reported = false;
    std::map<std::uint64_t, message::Tally> from_partner{};  // by round: it can be one ahead
  };

  /// Returns the offset of the group's meeting slots, if it has one domain.
  std::uint64_t join(const message::Join&);
  void mark_absent(Group&, Member&, Departure);
  void leave(GroupId, int rank, Departure);
  void advance(Group&);
  bool conclude(Group&, const message::Tally&);

  Context& context_;
  std::unordered_map<GroupId, Group> groups_;
  // A domain whose members die as a group forms arrives at once, perhaps before this one has heard of the group.
  std::multimap<GroupId, std::pair<Peer, message::Arrive>> early_;
};

}  // namespace plenum::dsm
