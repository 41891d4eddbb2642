#include "dsm/rank/objects/team.hpp"

#include <fmt/format.h>

#include <set>

namespace plenum::dsm {
namespace {

/// What each member brings when groups are formed. A new group takes the id that its first member offers.
struct Offer {
  GroupId id = 0;
  std::string name{};
  auto fields() { return std::tie(id, name); }
};

Buffer offer_from(const Turn& turn, std::string_view name) {
  Buffer bytes;
  pack(bytes, Offer{turn.new_id(), std::string(name)});
  return bytes;
}

}  // namespace

/// Lets searches by path get from this group's link server to that of a new group.
void Team::refer(const std::string& prefix, int first_member) {
  const int link = stretches_.front().domain, domain = session_->job().seats[first_member].domain;
  if (domain != link && first_member == session_->self().rank)
    session_->line().send(message::Refer{link, prefix, domain});
}

std::shared_ptr<Team> Team::subgroup(std::string_view name, const std::string& text) {
  const Turn turn(*session_);
  const Outcome& outcome = meet(text, offer_from(turn, name.substr(0, longest_path + 1)));
  GroupId id = 0;
  std::vector<int> members;
  std::set<std::string> names;
  for (const Outcome::Value& value : outcome.values) {
    const auto offer = unpacked<Offer>(value.bytes);
    names.insert(offer.name);
    check_path(offer.name);
    if (offer.name != name) continue;
    if (members.empty()) id = offer.id;
    members.push_back(members_[value.rank]);
  }
  auto team = std::make_shared<Team>(session_, id, fmt::format("{}{}/", prefix_, name), std::move(members));
  refer(team->prefix_, team->members_.front());
  meet(text);
  // What one of three groups does is not what one of two does, so a job with other groups restores none of their work.
  team->lineage_->name =
      fmt::format("{}{}#{}.{}of{}/", lineage().name, name, session_->step, lineage().splits++, names.size());
  team->create_communicator();
  return team;
}

std::shared_ptr<detail::GroupCore> Team::split(std::string_view name) { return subgroup(name, "split(name)"); }

std::shared_ptr<detail::GroupCore> Team::split(Locality locality) {
  const Seat& seat = session_->seat();
  const auto [word, number] = locality == Locality::node   ? std::pair("node", seat.node)
                              : locality == Locality::numa ? std::pair("numa", seat.numa)
                                                           : std::pair("domain", seat.domain);
  return subgroup(fmt::format("{}{}", word, number), fmt::format("split(Locality::{})", word));
}

std::shared_ptr<detail::GroupCore> Team::survivors() {
  const auto text = [] { return std::string("survivors()"); };
  const Call confirm{detail::hash(text()), text};
  const Turn turn(*session_);
  for (;;) {
    const Buffer offer = offer_from(turn, {});
    const Outcome& outcome = try_meet({confirm.signature, text, offer});
    const std::size_t absences = outcome.tally.absences.size();
    // Members that were in another call get RankLost from it, and will be here for a later round.
    if (!outcome.agreed() && absences > 0) continue;
    if (!outcome.agreed()) refuse(outcome, confirm);
    std::vector<int> members;
    for (const Outcome::Value& value : outcome.values) members.push_back(members_[value.rank]);
    message::Regrouped news;
    for (const message::Tally::Absence& absence : outcome.tally.absences) {
      if (absence.how == Departure::lost) news.lost.push_back(members_[absence.rank]);
    }
    auto team =
        std::make_shared<Team>(session_, unpacked<Offer>(outcome.values[0].bytes).id, prefix_, std::move(members));
    refer(prefix_, team->members_.front());
    // A rank that died just now may have been the only one to tell its server of the new group.
    if (try_meet(confirm).tally.absences.size() > absences) continue;
    if (!news.lost.empty()) session_->line().notify(news);
    ++session_->milestones;
    session_->left_out.insert(news.lost.begin(), news.lost.end());
    team->lineage_ = lineage_;
    team->create_communicator();
    return team;
  }
}

}  // namespace plenum::dsm
