#include "dsm/server/meetings.hpp"

#include <plenum/error.hpp>

namespace plenum::dsm {
namespace {

using message::Tally;

constexpr std::size_t tree_roots = 2, tree_fan_out = 4;

void merge(Tally& into, const Tally& other) {
  into.stamp = std::max(into.stamp, other.stamp);
  for (const Tally::Call& call : other.calls) {
    const auto same = std::ranges::find(into.calls, call.text, &Tally::Call::text);
    if (same != into.calls.end()) {
      same->rank = std::min(same->rank, call.rank);
    } else if (into.calls.size() < 2) {
      into.calls.push_back(call);
    }
  }
  into.absences.insert(into.absences.end(), other.absences.begin(), other.absences.end());
  into.values.insert(into.values.end(), other.values.begin(), other.values.end());
}

}  // namespace

std::uint64_t Meetings::join(const message::Join& join) {
  if (const Group* known = find_in(groups_, join.group)) return known->slots.offset();
  Group fresh{join.group};
  const std::vector<int> domains = domains_of(stretches_of(context_.job, join.members));
  if (domains.size() == 1) fresh.slots = Heap::Piece(context_.heap, 2 * sizeof(MeetingSlot) * join.members.size());

  const std::size_t position = std::ranges::find(domains, context_.domain) - domains.begin();
  if (position >= tree_roots) {
    fresh.parent = domains[(position - tree_roots) / tree_fan_out];
  } else if (domains.size() > 1) {
    fresh.partner = domains[1 - position];
  }
  const std::size_t first_child = tree_roots + position * tree_fan_out;
  for (std::size_t child = first_child; child < std::min(domains.size(), first_child + tree_fan_out); ++child) {
    fresh.children.push_back(domains[child]);
  }
  fresh.awaited = fresh.children.size();

  Group& group = groups_.emplace(join.group, std::move(fresh)).first->second;
  for (std::size_t i = 0; i < join.members.size(); ++i) {
    const int rank = join.members[i];
    if (context_.job.seats[rank].domain != context_.domain) continue;
    Member& member = group.members.emplace(rank, Member{static_cast<int>(i)}).first->second;
    ++group.awaited;
    if (const Departure* how = find_in(context_.departures, rank)) mark_absent(group, member, *how);
  }
  return group.slots.offset();
}

void Meetings::on(Peer from, const message::Join& request) {
  message::Attached reply{};
  try {
    reply.offset = join(request);
  } catch (const ResourceError& error) {
    reply.error = error.what();
  }
  context_.post.send(from, reply);
  while (groups_.contains(request.group) && early_.contains(request.group)) {
    const auto early = early_.extract(request.group);
    on(early.mapped().first, early.mapped().second);
  }
}

void Meetings::mark_absent(Group& group, Member& member, Departure how) {
  member.departure = how;
  if (!member.arrived) {
    group.tally.absences.push_back({member.group_rank, how});
    --group.awaited;
  }
  if (auto* slots = reinterpret_cast<MeetingSlot*>(group.slots.data())) {
    slots[2 * member.group_rank].departure = slots[2 * member.group_rank + 1].departure = how;
    context_.post.wake_ranks = true;
  }
}

void Meetings::leave(GroupId id, int rank, Departure how) {
  Group* group = find_in(groups_, id);
  Member* member = group != nullptr ? find_in(group->members, rank) : nullptr;
  if (member == nullptr || member->departure != Departure::none) return;
  mark_absent(*group, *member, how);
  advance(*group);
}

void Meetings::on(Peer from, const message::Quit& quit) { leave(quit.group, from.rank, quit.how); }

std::vector<GroupId> Meetings::groups_of(int rank) const {
  std::vector<GroupId> ids;
  for (const auto& [id, group] : groups_) {
    const Member* member = find_in(group.members, rank);
    if (member != nullptr && member->departure == Departure::none) ids.push_back(id);
  }
  return ids;
}

void Meetings::on_departure(int rank, Departure how) {
  for (const GroupId id : groups_of(rank)) leave(id, rank, how);
}

void Meetings::on(Peer from, const message::Arrive& arrive) {
  Group* group = find_in(groups_, arrive.group);
  if (group == nullptr) {
    early_.emplace(arrive.group, std::pair(from, arrive));
    return;
  }
  if (from.domain == group->partner) {
    group->from_partner.emplace(arrive.round, arrive.tally);
  } else {
    if (!from.is_server()) {
      Member& member = group->members.at(from.rank);
      member.arrived = true;
      member.request = from.request;
    }
    merge(group->tally, arrive.tally);
    --group->awaited;
  }
  advance(*group);
}

void Meetings::on(Peer, const message::Proceed& proceed) {
  Group* group = find_in(groups_, proceed.group);
  if (group != nullptr && conclude(*group, proceed.tally)) advance(*group);
}

void Meetings::advance(Group& group) {
  while (group.awaited == 0) {
    const int above = std::max(group.parent, group.partner);
    if (above != nobody && !std::exchange(group.reported, true)) {
      context_.fence.synchronise(above, message::Arrive{group.id, group.round, group.tally});
    }
    if (group.parent != nobody) return;
    if (group.partner != nobody) {
      const auto half = group.from_partner.extract(group.round);
      if (half.empty()) return;
      merge(group.tally, half.mapped());
    }
    if (!conclude(group, Tally(std::move(group.tally)))) return;
  }
}

/// Passes a round's result on and begins the next. Returns false if that was the end of the group.
bool Meetings::conclude(Group& group, const Tally& result) {
  const message::Proceed proceed{group.id, result};
  for (const int child : group.children) context_.fence.synchronise(child, proceed);
  if (result.calls.empty()) {
    groups_.erase(proceed.group);
    return false;
  }
  ++group.round;
  group.tally = {};
  group.reported = false;
  group.awaited = group.children.size();
  for (auto& [rank, member] : group.members) {
    if (std::exchange(member.arrived, false)) context_.post.send({context_.domain, rank, member.request}, proceed);
    if (member.departure == Departure::none) {
      ++group.awaited;
    } else {
      group.tally.absences.push_back({member.group_rank, member.departure});
    }
  }
  return true;
}

}  // namespace plenum::dsm
