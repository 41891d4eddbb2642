#include "dsm/runtime/topology.hpp"

#include <plenum/error.hpp>

#include <hwloc.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <memory>

namespace plenum::dsm {
namespace {

using Machine = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Machine load_machine() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw ResourceError("hwloc cannot start");
  Machine machine(topology, hwloc_topology_destroy);
  hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
  // The x86 component would move this thread from core to core.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) throw ResourceError("hwloc cannot read this machine's layout");
  return machine;
}

/// The NUMA node where this thread runs now, which is a fair guess even if it is not bound.
int current_numa(hwloc_topology_t machine) {
  const Bitmap here(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  hwloc_get_last_cpu_location(machine, here.get(), HWLOC_CPUBIND_THREAD);
  hwloc_obj_t numa = hwloc_get_next_obj_covering_cpuset_by_type(machine, here.get(), HWLOC_OBJ_NUMANODE, nullptr);
  return numa != nullptr ? static_cast<int>(numa->os_index) : 0;
}

std::uint64_t container_memory_limit() {
  std::uint64_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? limit : ~std::uint64_t{0};
}

}  // namespace

Topology::Topology(const Communicator& comm) {
  const Machine machine = load_machine();
  memory_ = std::min<std::uint64_t>(hwloc_get_root_obj(machine.get())->total_memory, container_memory_limit());

  const Bitmap bound(hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(machine.get())), hwloc_bitmap_free);
  hwloc_get_cpubind(machine.get(), bound.get(), HWLOC_CPUBIND_THREAD);
  self_.process = comm.rank();
  for (unsigned i = 0; i < self_.processors.size(); ++i) self_.processors[i] = hwloc_bitmap_isset(bound.get(), i) != 0;
  neighbours_ = comm.node().gather_all(self_);

  spots_ = comm.gather_all(Spot{neighbours_.front().process, current_numa(machine.get())});
  std::map<int, int> nodes;
  std::map<std::pair<int, int>, int> numas;
  for (Spot& spot : spots_) {
    spot.numa = numas.emplace(std::pair(spot.node, spot.numa), numas.size()).first->second;
    spot.node = nodes.emplace(spot.node, nodes.size()).first->second;
  }
}

bool Topology::has_own_core(const std::function<bool(int)>& competes) const {
  const auto rivals = std::ranges::count_if(neighbours_, [&](const Neighbour& other) {
    return competes(other.process) && (other.processors & self_.processors).any();
  });
  return static_cast<std::size_t>(rivals) <= self_.processors.count();
}

}  // namespace plenum::dsm
