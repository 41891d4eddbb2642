/* ARMCI, the one-sided layer under Global Arrays, on Plenum. The constants and structures agree with ARMCI-MPI's, so
 * objects that were compiled against either header link against either library.
 *
 * A `proc` is a rank of the world. Calls that return an int return 0, unless they say otherwise: bad input ends the
 * job.
 */
#ifndef PLENUM_ARMCI_H
#define PLENUM_ARMCI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ARMCI_MAX_STRIDE_LEVEL 8

enum { ARMCI_ACC_INT, ARMCI_ACC_LNG, ARMCI_ACC_FLT, ARMCI_ACC_DBL, ARMCI_ACC_CPL, ARMCI_ACC_DCP };
enum { ARMCI_FETCH_AND_ADD, ARMCI_FETCH_AND_ADD_LONG, ARMCI_SWAP, ARMCI_SWAP_LONG };
enum { ARMCI_DOMAIN_SMP };

typedef long armci_size_t;
typedef int armci_domain_t;

/* Stands for all transfers that were started with it since it was last waited for. */
typedef struct {
  int ticket;
  int unused;
} armci_hdl_t;

/* `ptr_array_len` pieces, each of `bytes` bytes. */
typedef struct {
  void** src_ptr_array;
  void** dst_ptr_array;
  int bytes;
  int ptr_array_len;
} armci_giov_t;

/* May be copied. On a rank that is no member, `comm` is MPI_COMM_NULL and `rank` is -1. */
typedef struct {
  MPI_Comm comm; /* for the program's own MPI calls */
  MPI_Comm unused;
  long serial;
  long seal;
  int rank;
  int size;
} ARMCI_Group;

/* Starting and ending. MPI must be running. Starts nest, and the last ARMCI_Finalize closes Plenum's runtime. */
int ARMCI_Init(void);
int ARMCI_Init_args(int* argc, char*** argv);
int ARMCI_Init_thread(int thread_level);
int ARMCI_Init_thread_comm(int thread_level, MPI_Comm world);
int ARMCI_Init_mpi_comm(MPI_Comm world); /* returns 1: no rank is set aside */
int ARMCI_Initialized(void);
int ARMCI_Finalize(void);
void ARMCI_Cleanup(void);
void ARMCI_Error(const char* message, int code);

/* Memory. An allocation is collective, and starts as zeros. `addresses` gets each member's, or null for 0 bytes. They
 * hold on this rank only, and those of its own node may be used as pointers. */
int ARMCI_Malloc(void** addresses, armci_size_t bytes);
int ARMCI_Malloc_group(void** addresses, armci_size_t bytes, ARMCI_Group* group);
int ARMCI_Malloc_memdev(void** addresses, armci_size_t bytes, const char* device);
int ARMCI_Malloc_group_memdev(void** addresses, armci_size_t bytes, ARMCI_Group* group, const char* device);
int ARMCI_Free(void* own);
int ARMCI_Free_group(void* own, ARMCI_Group* group);
int ARMCI_Free_memdev(void* own);
void* ARMCI_Malloc_local(armci_size_t bytes);
int ARMCI_Free_local(void* memory);
void ARMCI_Access_begin(void* own);
void ARMCI_Access_end(void* own);
void ARMCI_Copy(void* from, void* to, int bytes);
int ARMCI_Uses_shm(void);
int ARMCI_Uses_shm_grp(ARMCI_Group* group);
void ARMCI_Set_shm_limit(unsigned long bytes);

/* Transfers. A rank's transfers to one `proc` take effect in order. A put or an accumulate returns when its source may
 * be used again. An accumulate adds `scale` times the source, and is atomic against other accumulates. */
int ARMCI_Get(void* from, void* to, int bytes, int proc);
int ARMCI_Put(void* from, void* to, int bytes, int proc);
int ARMCI_Acc(int type, void* scale, void* from, void* to, int bytes, int proc);
int ARMCI_NbGet(void* from, void* to, int bytes, int proc, armci_hdl_t* handle);
int ARMCI_NbPut(void* from, void* to, int bytes, int proc, armci_hdl_t* handle);
int ARMCI_NbAcc(int type, void* scale, void* from, void* to, int bytes, int proc, armci_hdl_t* handle);

/* `count[0]` bytes, repeated `count[i + 1]` times at a distance of `strides[i]` bytes, for each i below `levels`. */
int ARMCI_GetS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc);
int ARMCI_PutS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc);
int ARMCI_AccS(int type, void* scale, void* from, int from_strides[], void* to, int to_strides[], int count[],
               int levels, int proc);
int ARMCI_NbGetS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc,
                 armci_hdl_t* handle);
int ARMCI_NbPutS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc,
                 armci_hdl_t* handle);
int ARMCI_NbAccS(int type, void* scale, void* from, int from_strides[], void* to, int to_strides[], int count[],
                 int levels, int proc, armci_hdl_t* handle);
/* These two pack local strided memory into `buffer`, and unpack it from there. */
void armci_write_strided(void* from, int levels, int strides[], int count[], char* buffer);
void armci_read_strided(void* to, int levels, int strides[], int count[], char* buffer);

/* Sets `proc`'s `flag` to `value` once the data is there. */
int ARMCI_Put_flag(void* from, void* to, int bytes, int* flag, int value, int proc);
int ARMCI_PutS_flag(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int* flag,
                    int value, int proc);

int ARMCI_GetV(armci_giov_t* vectors, int count, int proc);
int ARMCI_PutV(armci_giov_t* vectors, int count, int proc);
int ARMCI_AccV(int type, void* scale, armci_giov_t* vectors, int count, int proc);
int ARMCI_NbGetV(armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle);
int ARMCI_NbPutV(armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle);
int ARMCI_NbAccV(int type, void* scale, armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle);

int ARMCI_GetValueInt(void* from, int proc);
long ARMCI_GetValueLong(void* from, int proc);
float ARMCI_GetValueFloat(void* from, int proc);
double ARMCI_GetValueDouble(void* from, int proc);
int ARMCI_PutValueInt(int value, void* to, int proc);
int ARMCI_PutValueLong(long value, void* to, int proc);
int ARMCI_PutValueFloat(float value, void* to, int proc);
int ARMCI_PutValueDouble(double value, void* to, int proc);
int ARMCI_NbPutValueInt(int value, void* to, int proc, armci_hdl_t* handle);
int ARMCI_NbPutValueLong(long value, void* to, int proc, armci_hdl_t* handle);
int ARMCI_NbPutValueFloat(float value, void* to, int proc, armci_hdl_t* handle);
int ARMCI_NbPutValueDouble(double value, void* to, int proc, armci_hdl_t* handle);

/* Atomically adds `addend` to `*remote`, or swaps it with `*local`. `*local` gets the old value. */
int ARMCI_Rmw(int operation, void* local, void* remote, int addend, int proc);

/* Completion. A transfer without a handle is waited for by ARMCI_WaitProc, ARMCI_WaitAll or a fence. */
void ARMCI_INIT_HANDLE(armci_hdl_t* handle);
void ARMCI_SET_AGGREGATE_HANDLE(armci_hdl_t* handle);
void ARMCI_UNSET_AGGREGATE_HANDLE(armci_hdl_t* handle);
int ARMCI_Wait(armci_hdl_t* handle);
int ARMCI_Test(armci_hdl_t* handle); /* returns 0 if all is done, and 1 if not */
int ARMCI_WaitProc(int proc);
int ARMCI_WaitAll(void);
void ARMCI_Fence(int proc);
void ARMCI_AllFence(void);
void ARMCI_Barrier(void);

/* Mutexes. Each rank hosts `count` of them, numbered from 0. Locks nest, and unlocking is a fence. */
int ARMCI_Create_mutexes(int count);
int ARMCI_Destroy_mutexes(void);
void ARMCI_Lock(int mutex, int proc);
void ARMCI_Unlock(int mutex, int proc);

/* Groups. `ranks` count in the parent, which is the default group unless it is given. Only the members need call. */
void ARMCI_Group_create(int size, int* ranks, ARMCI_Group* group);
void ARMCI_Group_create_child(int size, int* ranks, ARMCI_Group* group, ARMCI_Group* parent);
void ARMCI_Group_free(ARMCI_Group* group);
int ARMCI_Group_rank(ARMCI_Group* group, int* rank);
void ARMCI_Group_size(ARMCI_Group* group, int* size);
void ARMCI_Group_set_default(ARMCI_Group* group);
void ARMCI_Group_get_default(ARMCI_Group* group);
void ARMCI_Group_get_world(ARMCI_Group* group);
int ARMCI_Absolute_id(ARMCI_Group* group, int rank); /* returns the rank in the world */

/* Nodes. Each has the same number of consecutive ranks, within one of Plenum's domains. A negative `node` is the
 * caller's. */
int armci_domain_count(armci_domain_t kind);
int armci_domain_my_id(armci_domain_t kind);
int armci_domain_id(armci_domain_t kind, int proc);
int armci_domain_nprocs(armci_domain_t kind, int node);
int armci_domain_glob_proc_id(armci_domain_t kind, int node, int rank_in_node);
int armci_domain_same_id(armci_domain_t kind, int proc);
int ARMCI_Same_node(int proc);

#ifdef __cplusplus
}
#endif

#include "message.h"
#include "parmci.h"

#endif
