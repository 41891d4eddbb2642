#include "farm/run/cores.hpp"

#include "base/file.hpp"

#include <hwloc.h>

#include <algorithm>
#include <iterator>
#include <set>

namespace plenum::farm {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Processors listed(hwloc_const_bitmap_t set) {
  Processors processors;
  for (int next = hwloc_bitmap_first(set); next >= 0; next = hwloc_bitmap_next(set, next)) processors.push_back(next);
  return processors;
}

Processors joined(std::span<const Processors> parts) {
  std::set<unsigned> all;
  for (const Processors& part : parts) all.insert(part.begin(), part.end());
  return {all.begin(), all.end()};
}

}  // namespace

Machine::Machine() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw ResourceError("hwloc cannot start");
  topology_.reset(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) throw ResourceError("hwloc cannot read this machine's layout");
}

std::vector<Processors> Machine::cores() const {
  const int depth = hwloc_get_type_or_below_depth(topology_.get(), HWLOC_OBJ_CORE);
  std::vector<Processors> cores;
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_by_depth(topology_.get(), depth, core)) != nullptr;)
    cores.push_back(listed(core->cpuset));
  return cores;
}

Processors Machine::binding() const {
  const Bitmap bound(hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(topology_.get())), hwloc_bitmap_free);
  hwloc_get_cpubind(topology_.get(), bound.get(), HWLOC_CPUBIND_THREAD);
  return listed(bound.get());
}

void Machine::bind(pid_t process, const Processors& processors) const {
  const Bitmap set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const unsigned processor : processors) hwloc_bitmap_set(set.get(), processor);
  if (hwloc_set_proc_cpubind(topology_.get(), process, set.get(), 0) != 0)
    throw_system_error("bind", "commands to their cores");
}

std::vector<Processors> cores_within(const std::vector<Processors>& cores, const Processors& processors) {
  std::vector<Processors> within;
  for (const Processors& core : cores) {
    Processors part;
    std::ranges::set_intersection(core, processors, std::back_inserter(part));
    if (!part.empty()) within.push_back(std::move(part));
  }
  return within;
}

std::vector<Processors> share_cores(const std::vector<Processors>& cores, const std::vector<Processors>& bindings,
                                    std::size_t each) {
  std::vector<Processors> shares;
  std::set<unsigned> taken;
  for (const Processors& binding : bindings) {
    Processors free;
    std::ranges::set_difference(binding, taken, std::back_inserter(free));
    const std::vector<Processors> own = cores_within(cores, free);
    if (own.size() < each) break;
    shares.push_back(joined(std::span(own).first(each)));
    taken.insert(shares.back().begin(), shares.back().end());
  }
  if (shares.size() == bindings.size()) return shares;

  shares.clear();
  const std::vector<Processors> all = cores_within(cores, joined(bindings));
  while (shares.size() < std::min(bindings.size(), all.size() / each))
    shares.push_back(joined(std::span(all).subspan(shares.size() * each, each)));
  return shares;
}

}  // namespace plenum::farm
