#include "dsm/startup/machine.hpp"

#include <plenum/error.hpp>

#include <hwloc.h>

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
  // A NUMA node has the processors of the object that it hangs from, so all that it could hang from are kept.
  for (const auto type : {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_DIE, HWLOC_OBJ_GROUP, HWLOC_OBJ_L3CACHE}) {
    hwloc_topology_set_type_filter(topology, type, HWLOC_TYPE_FILTER_KEEP_STRUCTURE);
  }
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
  // The x86 component would move this thread from core to core.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) throw ResourceError("hwloc cannot read this machine's layout");
  return machine;
}

}  // namespace

Allotment find_allotment() {
  const Machine machine = load_machine();
  const Bitmap bound(hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(machine.get())), hwloc_bitmap_free);
  hwloc_get_cpubind(machine.get(), bound.get(), HWLOC_CPUBIND_THREAD);
  const auto next = [&](hwloc_obj_type_t type, hwloc_obj_t previous) {
    return hwloc_get_next_obj_covering_cpuset_by_type(machine.get(), bound.get(), type, previous);
  };

  Allotment allotment;
  for (hwloc_obj_t unit = nullptr; (unit = next(HWLOC_OBJ_PU, unit)) != nullptr;) {
    allotment.processors.push_back(unit->os_index);
  }
  allotment.processor_list.resize(hwloc_bitmap_list_snprintf(nullptr, 0, bound.get()));
  hwloc_bitmap_list_snprintf(allotment.processor_list.data(), allotment.processor_list.size() + 1, bound.get());
  for (hwloc_obj_t core = nullptr; (core = next(HWLOC_OBJ_CORE, core)) != nullptr;) ++allotment.cores;
  if (hwloc_obj_t numa = next(HWLOC_OBJ_NUMANODE, nullptr)) allotment.numa = static_cast<int>(numa->os_index);
  allotment.memory = memory_ceilings(hwloc_get_root_obj(machine.get())->total_memory);
  return allotment;
}

}  // namespace plenum::dsm
