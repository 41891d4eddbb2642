#pragma once

#include "dsm/startup/placement.hpp"
#include "trace/query/exchange.hpp"

#include <string>

namespace plenum::dsm {

/// Where every ring and post of a traced job is. A domain's rings are drained by its manager if that is on its node,
/// and otherwise by the node's relay.
struct TracePlan {
  struct Post {
    int host = 0;  ///< the process that runs it
    int node = 0;
    int gateway = -1;                          ///< the domain whose server carries its messages
    std::vector<trace::RankInfo> producers{};  ///< by ring
  };

  std::vector<Post> posts;
  std::vector<int> post_of_domain;
  trace::Supervision supervision;  ///< of its run, only the number of managers is set

  /// `hosts` has the name of each process's node.
  TracePlan(const Placement&, const std::vector<Spot>&, const std::vector<std::string>& hosts);

  /// The ring of a compute rank or server in its post.
  std::size_t ring_of(int post, std::int32_t rank) const;
};

}  // namespace plenum::dsm
