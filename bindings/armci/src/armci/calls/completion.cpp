// Handles, waits and fences.

#include "armci/library.hpp"

#include <armcix.h>

using namespace plenum::armci;

extern "C" {

void ARMCI_INIT_HANDLE(armci_hdl_t* handle) {
  if (handle != nullptr) *handle = {};
}

// Every handle can stand for many transfers.
void ARMCI_SET_AGGREGATE_HANDLE(armci_hdl_t*) {}
void ARMCI_UNSET_AGGREGATE_HANDLE(armci_hdl_t*) {}

int PARMCI_Wait(armci_hdl_t* handle) {
  return carry_out("ARMCI_Wait", [&](Library& library) {
    handle != nullptr ? library.pending.wait(*handle) : library.pending.wait_for_all();
  });
}
PLENUM_PROFILED(Wait);

int PARMCI_Test(armci_hdl_t* handle) {
  return carry_out("ARMCI_Test",
                   [&](Library& library) { return library.pending.is_done(*given("the handle", handle)) ? 0 : 1; });
}
PLENUM_PROFILED(Test);

int PARMCI_WaitProc(int proc) {
  return carry_out("ARMCI_WaitProc", [&](Library& library) {
    check_rank(proc, library.ranks);
    library.pending.wait_for_proc(proc);
  });
}
PLENUM_PROFILED(WaitProc);

int PARMCI_WaitAll() {
  return carry_out("ARMCI_WaitAll", [](Library& library) { library.pending.wait_for_all(); });
}
PLENUM_PROFILED(WaitAll);

void PARMCI_Fence(int proc) {
  carry_out("ARMCI_Fence", [&](Library& library) {
    check_rank(proc, library.ranks);
    if (library.nodes.of(proc) == library.nodes.of(library.rank))
      return std::atomic_thread_fence(std::memory_order_seq_cst);
    library.pending.wait_for_proc(proc);
    library.member.fence();
  });
}
PLENUM_PROFILED(Fence);

void PARMCI_AllFence() {
  carry_out("ARMCI_AllFence", [](Library& library) { library.fence(); });
}
PLENUM_PROFILED(AllFence);

/// Plenum's barrier keeps behind the writes by itself.
void PARMCI_Barrier() {
  carry_out("ARMCI_Barrier", [](Library& library) {
    library.pending.wait_for_all();
    library.world().group().barrier();
  });
}
PLENUM_PROFILED(Barrier);

void ARMCIX_Progress() {}
}
