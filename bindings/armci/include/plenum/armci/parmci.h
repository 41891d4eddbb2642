/* The profiling interface. A tool may define ARMCI_X itself, and pass the call on to PARMCI_X. */
#include "armci.h"

#ifndef PLENUM_PARMCI_H
#define PLENUM_PARMCI_H

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
#define PLENUM_PARMCI_CALLS(X) \
  X(Init) X(Init_args) X(Init_thread) X(Init_thread_comm) X(Init_mpi_comm) X(Initialized) X(Finalize) \
  X(Malloc) X(Malloc_group) X(Malloc_memdev) X(Malloc_group_memdev) X(Malloc_local) \
  X(Free) X(Free_group) X(Free_memdev) X(Free_local) X(Access_begin) X(Access_end) \
  X(Get) X(Put) X(Acc) X(NbGet) X(NbPut) X(NbAcc) X(GetS) X(PutS) X(AccS) X(NbGetS) X(NbPutS) X(NbAccS) \
  X(GetV) X(PutV) X(AccV) X(NbGetV) X(NbPutV) X(NbAccV) X(Put_flag) X(PutS_flag) X(Rmw) \
  X(GetValueInt) X(GetValueLong) X(GetValueFloat) X(GetValueDouble) \
  X(PutValueInt) X(PutValueLong) X(PutValueFloat) X(PutValueDouble) \
  X(NbPutValueInt) X(NbPutValueLong) X(NbPutValueFloat) X(NbPutValueDouble) \
  X(Wait) X(Test) X(WaitProc) X(WaitAll) X(Fence) X(AllFence) X(Barrier) \
  X(Create_mutexes) X(Destroy_mutexes) X(Lock) X(Unlock)
/* clang-format on */

#define PLENUM_PARMCI_DECLARE(name) __typeof__(ARMCI_##name) PARMCI_##name;
PLENUM_PARMCI_CALLS(PLENUM_PARMCI_DECLARE)
#undef PLENUM_PARMCI_DECLARE
#undef PLENUM_PARMCI_CALLS

void parmci_msg_barrier(void);
void parmci_msg_group_barrier(ARMCI_Group* group);

#ifdef __cplusplus
}
#endif

#endif
