#include "dsm/tracing/plan.hpp"

#include <algorithm>
#include <map>

namespace plenum::dsm {

TracePlan::TracePlan(const Placement& placement, const std::vector<Spot>& spots,
                     const std::vector<std::string>& hosts) {
  supervision.run.managers = std::ranges::max(placement.reports_to) + 1;
  posts.resize(supervision.run.managers);
  for (int process = 0; process < static_cast<int>(spots.size()); ++process) {
    if (const int manager = placement.roles[process].manager; manager != Role::none)
      posts[manager] = {process, spots[process].node};
  }

  const auto add_producer = [&](std::int32_t rank, int domain, int process) {
    const trace::RankInfo info{rank, domain, spots[process].node, placement.reports_to[domain], hosts[process]};
    posts[post_of_domain[domain]].producers.push_back(info);
    supervision.ranks.push_back(info);
  };

  std::map<std::pair<int, int>, int> relays;  // by node and manager
  for (int domain = 0; domain < placement.job.domains; ++domain) {
    const int server = placement.servers[domain];
    const int node = spots[server].node;
    int post = placement.reports_to[domain];
    if (posts[post].node != node) {
      const auto [relay, added] = relays.try_emplace({node, post}, static_cast<int>(posts.size()));
      if (added) {
        posts.push_back({server, node});
        supervision.relay_managers.push_back(post);
      }
      post = relay->second;
    }
    if (posts[post].gateway < 0) posts[post].gateway = domain;
    post_of_domain.push_back(post);
    add_producer(trace::server_rank(domain), domain, server);
  }
  for (int process = 0; process < static_cast<int>(spots.size()); ++process) {
    if (const Role& role = placement.roles[process]; role.computes()) add_producer(role.rank, role.domain, process);
  }
}

std::size_t TracePlan::ring_of(int post, std::int32_t rank) const {
  const std::vector<trace::RankInfo>& producers = posts[post].producers;
  return static_cast<std::size_t>(std::ranges::find(producers, rank, &trace::RankInfo::rank) - producers.begin());
}

}  // namespace plenum::dsm
