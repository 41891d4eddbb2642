#include "dsm/startup/placement.hpp"

#include "base/even_split.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace plenum::dsm {
namespace {

/// The processes of a node, or with servers=numa of a NUMA node, and how many of each role it gets.
struct Part {
  int node = 0;
  std::vector<int> processes{};
  int servers = 1, tracers = 0;
};

std::vector<Part> parts_of(const std::vector<Spot>& processes, const Settings& settings) {
  std::vector<Part> parts;
  for (std::size_t process = 0; process < processes.size(); ++process) {
    const Spot& spot = processes[process];
    const std::size_t number = settings.servers.kind == Quota::per_numa ? spot.numa : spot.node;
    if (number == parts.size()) parts.push_back({spot.node});
    parts[number].processes.push_back(static_cast<int>(process));
  }
  return parts;
}

/// Ranks beyond those that the part's servers, their first compute ranks and its tracers need.
int spare_ranks(const Part& part, const Settings& settings) {
  return static_cast<int>(part.processes.size()) - part.servers * (settings.has_server_ranks() ? 2 : 1) - part.tracers;
}

void share_out_servers(std::vector<Part>& parts, const Settings& settings) {
  if (settings.servers.kind != Quota::count) return;
  const int nodes = static_cast<int>(parts.size());
  if (settings.servers.number < nodes) {
    throw UsageError(fmt::format("servers={} is too few: each of the job's {} nodes needs a server; use servers=node",
                                 settings.servers.number, nodes));
  }
  const auto ranks_each_with_one_more = [](const Part& part) {
    return static_cast<double>(part.processes.size()) / (part.servers + 1);
  };
  for (int left = settings.servers.number - nodes; left > 0; --left) {
    ++std::ranges::max_element(parts, {}, ranks_each_with_one_more)->servers;
  }
}

/// Each goes to a node that has the fewest so far, if it has room, and there to the part with the most room.
void share_out_tracers(std::vector<Part>& parts, int count, const Settings& settings) {
  std::map<int, int> on_node;
  const bool per_node = settings.tracers.kind == Quota::per_node;
  const auto cost = [&](const Part& part) {
    const int spare = spare_ranks(part, settings);
    return std::tuple(spare <= 0 && !per_node, on_node[part.node], -spare);
  };
  for (; count > 0; --count) {
    Part& part = *std::ranges::min_element(parts, {}, cost);
    ++part.tracers;
    ++on_node[part.node];
  }
}

void check_room(const Part& part, const Settings& settings) {
  const int spare = spare_ranks(part, settings);
  if (spare >= 0) return;
  const bool aside = settings.has_server_ranks() || part.tracers > 0;
  throw UsageError(fmt::format(
      "too few ranks for the servers{}: {}node {} has {}, but needs {} for {} server{}{} and a compute rank in each "
      "domain; start more ranks, or ask for fewer servers{}",
      part.tracers > 0 ? " and tracers" : "", settings.servers.kind == Quota::per_numa ? "a NUMA node of " : "",
      part.node, part.processes.size(), static_cast<int>(part.processes.size()) - spare, part.servers,
      part.servers == 1 ? "" : "s",
      part.tracers > 0 ? fmt::format(", {} tracer{}", part.tracers, part.tracers == 1 ? "" : "s") : "",
      aside && !settings.survive ? ", or add embed=true" : ""));
}

/// Compute ranks come first, then tracers, then servers. Returns the tracers.
std::vector<int> seat_part(const Part& part, const Settings& settings, Placement& placement) {
  const int server_ranks = settings.has_server_ranks() ? part.servers : 0;
  const int computing = static_cast<int>(part.processes.size()) - server_ranks - part.tracers;
  const EvenSplit split(computing, part.servers);
  for (int i = 0; i < part.servers; ++i) {
    const int domain = static_cast<int>(placement.servers.size());
    for (std::uint64_t member = split.begin(i); member < split.begin(i + 1); ++member) {
      placement.roles[part.processes[member]] = {.rank = 0, .domain = domain};
    }
    // A thread goes to the domain's last rank, since the first often has chores of the program's.
    const int server = part.processes[server_ranks > 0 ? computing + part.tracers + i : split.begin(i + 1) - 1];
    placement.roles[server].domain = domain;
    placement.roles[server].serves = true;
    placement.servers.push_back(server);
  }
  return {part.processes.begin() + computing, part.processes.begin() + computing + part.tracers};
}

/// Servers' processes for `count` manager threads, spread over the nodes.
std::vector<int> manager_threads(const Placement& placement, const std::vector<Spot>& processes, std::size_t count) {
  std::map<int, int> on_node;
  std::vector<std::pair<int, int>> order;
  order.reserve(placement.servers.size());
  for (const int server : placement.servers) order.emplace_back(on_node[processes[server].node]++, server);
  std::ranges::sort(order);
  std::vector<int> hosts;
  for (std::size_t i = 0; i < std::min(count, order.size()); ++i) hosts.push_back(order[i].second);
  return hosts;
}

/// A domain reports to a manager on its own node if there is one. A host that no domain needs stays idle.
void assign_managers(Placement& placement, const std::vector<Spot>& processes, const std::vector<int>& hosts) {
  std::map<int, std::vector<int>> on_node;
  for (const int host : hosts) on_node[processes[host].node].push_back(host);
  std::map<int, std::size_t> turns;
  int managers = 0;
  for (const int server : placement.servers) {
    const int node = processes[server].node;
    const auto near = on_node.find(node);
    const int host =
        near != on_node.end() ? near->second[turns[node]++ % near->second.size()] : hosts[node % hosts.size()];
    if (placement.roles[host].manager == Role::none) placement.roles[host].manager = managers++;
    placement.reports_to.push_back(placement.roles[host].manager);
  }
}

}  // namespace

Placement place(const std::vector<Spot>& processes, const Settings& settings) {
  const int nodes = std::ranges::max(processes, {}, &Spot::node).node + 1;
  const int managers = settings.tracers.kind == Quota::count ? settings.tracers.number : nodes;
  std::vector<Part> parts = parts_of(processes, settings);
  share_out_servers(parts, settings);
  if (settings.has_tracer_ranks()) share_out_tracers(parts, managers, settings);

  Placement placement{std::vector<Role>(processes.size()), {}, {}, {{}, 0, settings.survive, settings.lease}};
  std::vector<int> tracers;
  for (const Part& part : parts) {
    check_room(part, settings);
    for (const int tracer : seat_part(part, settings, placement)) tracers.push_back(tracer);
  }
  placement.job.domains = static_cast<int>(placement.servers.size());
  std::vector<int> seated(placement.servers.size());
  for (std::size_t process = 0; process < processes.size(); ++process) {
    Role& role = placement.roles[process];
    if (!role.computes()) continue;
    role.rank = placement.job.ranks();
    placement.job.seats.push_back(
        {role.domain, processes[process].node, processes[process].numa, seated[role.domain]++});
  }
  for (const int server : placement.servers) {
    const Role& role = placement.roles[server];
    placement.job.hosts.push_back({server, role.computes() ? role.rank : -1});
  }
  if (settings.trace.enabled()) {
    assign_managers(placement, processes, tracers.empty() ? manager_threads(placement, processes, managers) : tracers);
  }
  return placement;
}

}  // namespace plenum::dsm
