#include "armci/library.hpp"

#include <armcix.h>

using namespace plenum::armci;

namespace {

MutexSet& created_mutexes(Library& library) {
  if (!library.mutexes) refuse("there are no mutexes; call ARMCI_Create_mutexes first");
  return *library.mutexes;
}

auto listed_mutexes(Library& library, armcix_mutex_hdl_t handle) {
  const std::scoped_lock lock(library.further_mutexes_guard);
  const auto found = std::ranges::find(library.further_mutexes, static_cast<const void*>(handle),
                                       [](const MutexSet& set) -> const void* { return &set; });
  if (found == library.further_mutexes.end())
    refuse("{} is no set of mutexes, or it has been destroyed", fmt::ptr(handle));
  return found;
}

/// The next holder may overwrite what this one's gets have yet to read.
void unlock_after_gets(Library& library, MutexSet& set, int mutex, int proc) {
  library.pending.wait_for_all();
  set.unlock(mutex, proc);
}

}  // namespace

extern "C" {

int PARMCI_Create_mutexes(int count) {
  return carry_out("ARMCI_Create_mutexes", [&](Library& library) {
    check_count("the number of mutexes", count);
    if (library.mutexes) refuse("there are mutexes already; call ARMCI_Destroy_mutexes first");
    library.mutexes.emplace(library.groups.world(), count);
  });
}
PLENUM_PROFILED(Create_mutexes);

int PARMCI_Destroy_mutexes() {
  return carry_out("ARMCI_Destroy_mutexes", [](Library& library) {
    created_mutexes(library).close();
    library.mutexes.reset();
  });
}
PLENUM_PROFILED(Destroy_mutexes);

void PARMCI_Lock(int mutex, int proc) {
  carry_out("ARMCI_Lock", [&](Library& library) { created_mutexes(library).lock(mutex, proc, true); });
}
PLENUM_PROFILED(Lock);

void PARMCI_Unlock(int mutex, int proc) {
  carry_out("ARMCI_Unlock",
            [&](Library& library) { unlock_after_gets(library, created_mutexes(library), mutex, proc); });
}
PLENUM_PROFILED(Unlock);

armcix_mutex_hdl_t ARMCIX_Create_mutexes_hdl(int count, ARMCI_Group* group) {
  return carry_out(__func__, [&](Library& library) {
    check_count("the number of mutexes", count);
    std::list<MutexSet> fresh;
    MutexSet& set = fresh.emplace_back(library.groups.find(group), count);
    const std::scoped_lock lock(library.further_mutexes_guard);
    library.further_mutexes.splice(library.further_mutexes.end(), fresh);
    return reinterpret_cast<armcix_mutex_hdl_t>(&set);
  });
}

int ARMCIX_Destroy_mutexes_hdl(armcix_mutex_hdl_t set) {
  return carry_out(__func__, [&](Library& library) {
    const auto found = listed_mutexes(library, set);
    found->close();
    const std::scoped_lock lock(library.further_mutexes_guard);
    library.further_mutexes.erase(found);
  });
}

void ARMCIX_Lock_hdl(armcix_mutex_hdl_t set, int mutex, int proc) {
  carry_out(__func__, [&](Library& library) { listed_mutexes(library, set)->lock(mutex, proc, true); });
}

int ARMCIX_Trylock_hdl(armcix_mutex_hdl_t set, int mutex, int proc) {
  return carry_out(__func__,
                   [&](Library& library) { return listed_mutexes(library, set)->lock(mutex, proc, false) ? 0 : 1; });
}

void ARMCIX_Unlock_hdl(armcix_mutex_hdl_t set, int mutex, int proc) {
  carry_out(__func__,
            [&](Library& library) { unlock_after_gets(library, *listed_mutexes(library, set), mutex, proc); });
}
}
