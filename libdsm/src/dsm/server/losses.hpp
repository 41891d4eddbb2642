#pragma once

#include "dsm/server/context.hpp"

#include <map>
#include <set>

namespace plenum::dsm {

/// Whether the job has made up for its lost ranks. It has for one if another rank passed a milestone that the lost one
/// never did, in a group of both, or regrouped without it. Otherwise the rank may have had work that no one did.
/// A server knows only what its own ranks did, so the servers share that when they say goodbye.
class Losses {
 public:
  void on(Peer from, const message::Milestone&);
  void on(Peer, const message::Regrouped& news) { made_up_for_.insert(news.lost.begin(), news.lost.end()); }
  void on(Peer from, const message::Quit& quit) { passed_.erase({from.rank, quit.group}); }

  /// Of a rank of this domain.
  std::vector<message::Milestone> progress(int rank, const std::vector<GroupId>& groups) const;
  void note(const message::Depart& depart) { lost_.emplace(depart.rank, depart); }

  /// Call it once every rank has left.
  message::Goodbye own_findings();
  void add(const message::Goodbye& other) { made_up_for_.insert(other.made_up_for.begin(), other.made_up_for.end()); }
  /// The first loss that no one has made up for, or null.
  const message::Depart* unmet() const;

 private:
  std::map<std::pair<int, GroupId>, std::uint64_t> passed_;  // by rank and group
  std::unordered_map<GroupId, std::uint64_t> furthest_;      // of this domain's ranks
  std::map<int, message::Depart> lost_;
  std::set<int> made_up_for_;
};

}  // namespace plenum::dsm
