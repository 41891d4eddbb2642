/* Plenum's C interface: shared arrays, variables and mutexes, a task pool and trace regions, for MPI programs.
   Each call has the meaning of its C++ namesake. It returns PLENUM_OK or an error, which plenum_last_error() explains.
   A handle is a plain value that may be copied. One that is all zeros, or was freed, gives an error.
   Any threads may call at once, but collective calls and pool runs take one at a time, and no thread may free a handle
   while another is in a call with it. */
#ifndef PLENUM_PLENUM_H
#define PLENUM_PLENUM_H

#include <mpi.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
typedef struct plenum_group    { uint64_t id; } plenum_group;
typedef struct plenum_array    { uint64_t id; } plenum_array;
typedef struct plenum_view     { uint64_t id; } plenum_view;
typedef struct plenum_variable { uint64_t id; } plenum_variable;
typedef struct plenum_mutex    { uint64_t id; } plenum_mutex;
typedef struct plenum_pool     { uint64_t id; } plenum_pool;
typedef struct plenum_checkpoint { uint64_t id; } plenum_checkpoint;
/* clang-format on */
typedef struct plenum_runtime {
  uint64_t id;
  plenum_group world; /* all compute ranks */
} plenum_runtime;

enum {
  PLENUM_OK,
  PLENUM_ERROR,          /* any other failure */
  PLENUM_ERROR_USAGE,    /* options, handles, bounds, counts, types or mismatched collectives */
  PLENUM_ERROR_RESOURCE, /* memory, disk or workers */
  PLENUM_ERROR_RANK_LOST,
  PLENUM_ERROR_TASKS_FAILED
};

/* Every call that takes values names their type, which must be that of the object. */
typedef int plenum_type;
enum {
  PLENUM_INT8 = 1,
  PLENUM_INT16,
  PLENUM_INT32,
  PLENUM_INT64,
  PLENUM_UINT8,
  PLENUM_UINT16,
  PLENUM_UINT32,
  PLENUM_UINT64,
  PLENUM_FLOAT,
  PLENUM_DOUBLE,
  PLENUM_FLOAT_COMPLEX,
  PLENUM_DOUBLE_COMPLEX,
  PLENUM_BOOL
};
/* Plain data of this size, such as PLENUM_BYTES(sizeof(struct particle)). */
#define PLENUM_BYTES(size) ((plenum_type)(1000 + (size)))

/* These sets share no value, so that an argument in the wrong place is refused. */
enum { PLENUM_SUM = 101, PLENUM_MIN, PLENUM_MAX, PLENUM_BIT_AND, PLENUM_BIT_OR, PLENUM_BIT_XOR };
enum { PLENUM_READ = 201, PLENUM_WRITE, PLENUM_UPDATE };
enum { PLENUM_BY_NODE = 301, PLENUM_BY_NUMA, PLENUM_BY_DOMAIN };
enum { PLENUM_EXCLUSIVE = 401, PLENUM_SHARED };
enum { PLENUM_HOME_BLOCKED = 0, PLENUM_HOME_CYCLIC = 501, PLENUM_HOME_FIRST, PLENUM_HOME_TILED };
enum { PLENUM_EXISTING_KEEP = 601, PLENUM_EXISTING_REPLACE };

/* Errors */

/* The message of this thread's last failed call. It lasts until the next one. */
const char* plenum_last_error(void);
/* Sets that message, and returns `status`: a task fails with `return plenum_set_error(PLENUM_ERROR, "why");`. */
int plenum_set_error(int status, const char* message);
/* If `status` is an error, prints the message and exits, which ends the job. In any thread of a task it fails just
   that task, and returns `status`. */
int plenum_check(int status);

/* The runtime. Options may be NULL. */

/* Collective, after MPI has started. Ranks that the options set aside serve in here until the others close. */
int plenum_open(MPI_Comm comm, const char* options, plenum_runtime* runtime);
/* Waits for all compute ranks, and frees every handle that came from this runtime. */
int plenum_close(plenum_runtime* runtime);
/* Starts and ends MPI, calls `body` on the compute ranks, and returns the exit status. If `body` returns an error, the
   job ends with its message. */
int plenum_run(int argc, char** argv, const char* options, int (*body)(plenum_runtime, void* context), void* context);
int plenum_computes(plenum_runtime runtime, int* computes);
/* Call these before and after the program's own MPI synchronisation. */
int plenum_release(plenum_runtime runtime);
int plenum_acquire(plenum_runtime runtime);
/* Names a stretch of this thread's time in the trace. Regions nest, and do nothing in an untraced job. */
int plenum_region_begin(plenum_runtime runtime, const char* name);
int plenum_region_end(plenum_runtime runtime);

/* Groups. All but the first three calls and plenum_group_free are collective. */

int plenum_group_rank(plenum_group group, int* rank);
int plenum_group_size(plenum_group group, int* size);
int plenum_group_comm(plenum_group group, MPI_Comm* comm);
int plenum_group_split(plenum_group group, const char* name, plenum_group* subgroup);
int plenum_group_split_by(plenum_group group, int locality, plenum_group* subgroup);
int plenum_group_survivors(plenum_group group, plenum_group* survivors);
int plenum_barrier(plenum_group group);
/* Each works on one value, in place. */
int plenum_allreduce(plenum_group group, plenum_type type, void* value, int op);
int plenum_broadcast(plenum_group group, plenum_type type, void* value, int root);
/* The same for `count` values, element by element. */
int plenum_allreduce_many(plenum_group group, plenum_type type, void* values, int64_t count, int op);
int plenum_broadcast_many(plenum_group group, plenum_type type, void* values, int64_t count, int root);
int plenum_group_free(plenum_group* group);

/* Arrays: row-major, zero-filled, with 1 to 4 dimensions. An index, a shape or a corner has one number for each. A box
   runs from `begin` up to, but not including, `end`, and `count` is the number of elements in the caller's buffer. */

typedef struct plenum_layout {
  int64_t block[4]; /* Plenum chooses each extent left at zero */
  int home;
} plenum_layout;

/* The inner edges of the ranks' shares along one dimension. Ranks take the shares in the order of MPI_Cart_create. */
typedef struct plenum_cuts {
  const int64_t* edges;
  int64_t count;
} plenum_cuts;

typedef struct plenum_array_info {
  plenum_type type;
  int dimensions;
  int64_t shape[4];
  int64_t local_begin, local_end; /* this rank's part of dimension 0, which no other has */
} plenum_array_info;

/* Collective. The layout may be NULL. */
int plenum_array_create(plenum_group group, const char* name, plenum_type type, int dimensions, const int64_t* shape,
                        const plenum_layout* layout, plenum_array* array);
/* The same, with `cuts` for each dimension. */
int plenum_array_create_cut(plenum_group group, const char* name, plenum_type type, int dimensions,
                            const int64_t* shape, const plenum_layout* layout, const plenum_cuts* cuts,
                            plenum_array* array);
int plenum_array_open(plenum_runtime runtime, const char* path, plenum_type type, int dimensions, plenum_array* array);
int plenum_array_inquire(plenum_array array, plenum_array_info* info);
/* This rank's share, which is empty for an outsider, and that of a rank of the array's group. */
int plenum_local_box(plenum_array array, int64_t* begin, int64_t* end);
int plenum_box_of(plenum_array array, int rank, int64_t* begin, int64_t* end);
/* No free is collective: an object lives until its last handle anywhere has gone. */
int plenum_array_free(plenum_array* array);

int plenum_get(plenum_array array, const int64_t* index, plenum_type type, void* value);
int plenum_put(plenum_array array, const int64_t* index, plenum_type type, const void* value);
int plenum_accumulate(plenum_array array, const int64_t* index, plenum_type type, const void* value, int op);
int plenum_fetch_add(plenum_array array, const int64_t* index, plenum_type type, const void* value, void* old);
int plenum_compare_exchange(plenum_array array, const int64_t* index, plenum_type type, void* expected,
                            const void* desired, int* exchanged);

int plenum_get_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, void* values,
                   int64_t count);
int plenum_put_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, const void* values,
                   int64_t count);
int plenum_accumulate_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                          const void* values, int64_t count, int op);
/* Accumulates `*alpha` times the values. */
int plenum_add_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, const void* alpha,
                   const void* values, int64_t count);
int plenum_fill(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, const void* value);
int plenum_prefetch(plenum_array array, const int64_t* begin, const int64_t* end);

/* For a buffer whose elements lie apart: `strides` has the distance in elements between neighbours along each
   dimension. */
int plenum_get_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, void* values,
                       const int64_t* strides);
int plenum_put_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                       const void* values, const int64_t* strides);
int plenum_accumulate_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                              const void* values, const int64_t* strides, int op);
int plenum_add_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                       const void* alpha, const void* values, const int64_t* strides);

/* `indices` holds `count` indices, one after another. */
int plenum_gather(plenum_array array, const int64_t* indices, plenum_type type, void* values, int64_t count);
int plenum_scatter(plenum_array array, const int64_t* indices, plenum_type type, const void* values, int64_t count);
int plenum_scatter_accumulate(plenum_array array, const int64_t* indices, plenum_type type, const void* values,
                              int64_t count, int op);

/* Opens a box in place, to PLENUM_READ, PLENUM_WRITE or PLENUM_UPDATE. `*data` is its first element, and `strides`,
   unless NULL, gets each dimension's stride in elements. A view that a task leaves open closes when the task ends,
   unless another thread opened it to read. */
int plenum_view_open(plenum_array array, const int64_t* begin, const int64_t* end, int mode, plenum_type type,
                     void** data, int64_t* strides, plenum_view* view);
int plenum_view_close(plenum_view* view);

/* A box of an array, or all of it, for <plenum/algebra.h> and for files. It is a plain value, which these two functions
   make. They cannot fail: the call that takes the patch checks it. */
typedef struct plenum_patch {
  plenum_array array;
  int64_t begin[4], end[4];
  int is_box;      /* or else it is the whole array */
  int is_reversed; /* set by languages that list the dimensions last first */
} plenum_patch;

plenum_patch plenum_whole(plenum_array array);
plenum_patch plenum_patch_of(plenum_array array, const int64_t* begin, const int64_t* end);

/* Variables: sequentially consistent single values. */

/* Collective. It starts with rank 0's value, or zeros if that is NULL. */
int plenum_variable_create(plenum_group group, const char* name, plenum_type type, const void* initial,
                           plenum_variable* variable);
int plenum_variable_open(plenum_runtime runtime, const char* path, plenum_type type, plenum_variable* variable);
int plenum_variable_load(plenum_variable variable, plenum_type type, void* value);
int plenum_variable_store(plenum_variable variable, plenum_type type, const void* value);
int plenum_variable_fetch_add(plenum_variable variable, plenum_type type, const void* value, void* old);
/* These two compare bytes, a struct's padding included. */
int plenum_variable_compare_exchange(plenum_variable variable, plenum_type type, void* expected, const void* desired,
                                     int* exchanged);
/* Sleeps until the variable differs from `*value`, and then sets that. */
int plenum_variable_wait(plenum_variable variable, plenum_type type, void* value);
int plenum_variable_free(plenum_variable* variable);

/* Mutexes. The mode is PLENUM_EXCLUSIVE or PLENUM_SHARED. Creating one is collective. */

int plenum_mutex_create(plenum_group group, const char* name, plenum_mutex* mutex);
int plenum_lock(plenum_mutex mutex, int mode);
int plenum_try_lock(plenum_mutex mutex, int mode, int* locked);
int plenum_unlock(plenum_mutex mutex, int mode);
int plenum_mutex_free(plenum_mutex* mutex);

/* Array files. The calls are collective. A save is atomic, and a load that is refused changes nothing. */

typedef struct plenum_dataset {
  const char* name;
  plenum_array array; /* set one of these two, and leave the other zero */
  plenum_variable variable;
} plenum_dataset;

/* Keeps what else the file holds. With PLENUM_EXISTING_REPLACE, plenum_save_with() drops it. */
int plenum_save(plenum_group group, const char* file, const plenum_dataset* datasets, int count);
int plenum_save_with(plenum_group group, const char* file, const plenum_dataset* datasets, int count, int existing);
int plenum_load(plenum_group group, const char* file, const plenum_dataset* datasets, int count);
/* A single value has 0 dimensions. */
int plenum_saved_shape(plenum_group group, const char* file, const char* dataset, int* dimensions, int64_t shape[4]);
/* The same for a dataset of up to `room` dimensions, such as a series of arrays of four. */
int plenum_saved_extents(plenum_group group, const char* file, const char* dataset, int room, int* dimensions,
                         int64_t* shape);

typedef struct plenum_attribute {
  const char* name;
  const char* text; /* in UTF-8; or else NULL, and then the next two give a number */
  plenum_type type;
  const void* number;
} plenum_attribute;

/* A dataset with more to say. Leave zero what is not needed. */
typedef struct plenum_part {
  const char* name;
  plenum_patch patch; /* set one of these two */
  plenum_variable variable;
  const int64_t* at; /* for a load: a corner in a larger dataset, with an index for each of that one's dimensions */
  int at_count;
  const plenum_attribute* attributes; /* for a save */
  int attribute_count;
} plenum_part;

int plenum_save_parts(plenum_group group, const char* file, const plenum_part* parts, int count, int existing);
int plenum_load_parts(plenum_group group, const char* file, const plenum_part* parts, int count);

/* A job's snapshots. Creating and offering are collective, and do nothing without the option `checkpoint`. Creating
   fills the objects from the newest snapshot, and sets `*restored`, unless that is null, to whether there was one. */
int plenum_checkpoint_create(plenum_group world, const plenum_dataset* state, int count, plenum_checkpoint* checkpoint,
                             int* restored);
int plenum_checkpoint_offer(plenum_checkpoint checkpoint);
int plenum_checkpoint_free(plenum_checkpoint* checkpoint);

/* The pool. Every member makes the same runs in the same order. A run starts as a barrier, and runs each task once.
   It returns PLENUM_OK, or anything else to fail alone: the run then returns PLENUM_ERROR_TASKS_FAILED. */

typedef int (*plenum_task)(int64_t i, void* context);
typedef int (*plenum_result_task)(int64_t i, void* result, void* context);
typedef int (*plenum_item_task)(const void* item, void* context);
/* Anything but PLENUM_OK takes this rank out of the run. */
typedef int (*plenum_sink)(int64_t i, const void* result, void* context);
/* Replaces `left` with the combination of the two. */
typedef void (*plenum_combiner)(void* left, const void* right, void* context);

typedef struct plenum_pool_stats {
  int64_t tasks, failures, chunks, duplicates, workers_lost, workers_joined;
} plenum_pool_stats;

int plenum_pool_create(plenum_group group, const char* options, plenum_pool* pool);
int plenum_for_each(plenum_pool pool, int64_t n, plenum_task task, void* context);
/* Fills `n` results on every rank. That of a failed task is left as it was. */
int plenum_map(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type, void* results);
/* Gives each result to the sink of the lowest living member, as it is committed. */
int plenum_stream(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type,
                  plenum_sink sink);
/* Combines the tasks' results, of up to 4096 bytes, into `*total`, which holds the starting value. The bits depend on
   `n` alone. */
int plenum_reduce(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type, void* total,
                  int op);
int plenum_reduce_with(plenum_pool pool, int64_t n, plenum_result_task task, void* context, plenum_type type,
                       void* total, plenum_combiner combine);
/* Runs a task for each of `count` roots, and for each item that a task pushes. */
int plenum_explore(plenum_pool pool, int64_t count, plenum_item_task task, void* context, plenum_type type,
                   const void* roots);
/* Any of the task's threads may push. */
int plenum_push(plenum_type type, const void* item);
/* These two tell of the last run. Failures count from 0, and a reason lasts until the next run. */
int plenum_pool_inquire(plenum_pool pool, plenum_pool_stats* stats);
int plenum_pool_failure(plenum_pool pool, int64_t failure, int64_t* task, const char** reason);
int plenum_pool_free(plenum_pool* pool);

/* For other languages. This deals out shares as if the dimensions were listed last first, and `cuts` may be NULL. */
int plenum_array_create_f(plenum_group group, const char* name, plenum_type type, int dimensions, const int64_t* shape,
                          const plenum_layout* layout, const plenum_cuts* cuts, plenum_array* array);
/* As plenum_checkpoint_create(). The parts must be whole, and have no corner. */
int plenum_checkpoint_create_f(plenum_group world, const plenum_part* state, int count, plenum_checkpoint* checkpoint,
                               int* restored);
/* These take and give a communicator's Fortran handle. */

int plenum_open_f(MPI_Fint comm, const char* options, plenum_runtime* runtime);
int plenum_group_comm_f(plenum_group group, MPI_Fint* comm);

#ifdef __cplusplus
}
#endif

#endif
