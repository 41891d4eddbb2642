#include "dsm/startup/topology.hpp"

#include "base/pid_namespace.hpp"
#include "dsm/startup/handover.hpp"
#include "dsm/startup/machine.hpp"

#include <algorithm>
#include <map>

namespace plenum::dsm {

Topology::Topology(const Communicator& comm) {
  Allotment mine;
  together(comm, [&] { mine = find_allotment(); });
  processors_ = mine.processor_list;
  self_.process = comm.rank();
  self_.pid_namespace = base::pid_namespace();
  for (const unsigned processor : mine.processors) self_.processors.set(processor % self_.processors.size());
  std::copy_n(mine.memory.begin(), std::min(mine.memory.size(), self_.ceilings.size()), self_.ceilings.begin());
  const Communicator host = comm.node();
  neighbours_ = host.gather_all(self_);

  struct Whereabouts {
    int host, node, numa;  // a host or a node goes by its first process
  };
  const Whereabouts here{neighbours_.front().process, first_within_reach(comm, host), mine.numa};
  std::map<int, int> nodes;
  std::map<std::pair<int, int>, int> numas;
  for (const Whereabouts& process : comm.gather_all(here)) {
    spots_.push_back({nodes.emplace(process.node, nodes.size()).first->second,
                      numas.emplace(std::pair(process.node, process.numa), numas.size()).first->second});
    has_divided_host_ |= process.node != process.host;
  }
}

bool Topology::shares_process_ids() const {
  return std::ranges::all_of(neighbours_, [&](const Neighbour& other) {
    return spots_[other.process].node != spots_[self_.process].node || other.pid_namespace == self_.pid_namespace;
  });
}

std::uint64_t Topology::memory_of(int domain, const Placement& placement) const {
  std::vector<Tenant> tenants;
  for (const Neighbour& neighbour : neighbours_) {
    Tenant tenant{placement.roles[neighbour.process].domain, {neighbour.ceilings.begin(), neighbour.ceilings.end()}};
    std::erase_if(tenant.ceilings, [](const Ceiling& ceiling) { return ceiling.bytes == 0; });
    if (tenant.domain != Role::none) tenants.push_back(std::move(tenant));
  }
  return share_of_memory(tenants, domain);
}

bool Topology::has_own_core(const std::function<bool(int)>& competes) const {
  const auto rivals = std::ranges::count_if(neighbours_, [&](const Neighbour& other) {
    return competes(other.process) && (other.processors & self_.processors).any();
  });
  return static_cast<std::size_t>(rivals) <= self_.processors.count();
}

}  // namespace plenum::dsm
