/* interop-openmp: the C interface, called from OpenMP's threads. */
#include <omp.h>
#include <plenum/plenum.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 20, TASKS = 12, ROW = 40 };

static void expect(int truth, const char* claim) {
  if (truth) return;
  fprintf(stderr, "not true: %s\n", claim);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int says(int status, const char* words) {
  return status == PLENUM_ERROR_USAGE && strstr(plenum_last_error(), words) != NULL;
}

static plenum_array vector(plenum_runtime runtime, const char* name, int64_t size) {
  plenum_array array;
  plenum_check(plenum_array_create(runtime.world, name, PLENUM_INT64, 1, &size, NULL, &array));
  return array;
}

static int64_t at(plenum_array array, int64_t index) {
  int64_t value = -1;
  plenum_check(plenum_get(array, &index, PLENUM_INT64, &value));
  return value;
}

static void add_one(plenum_array array, int64_t index) {
  const int64_t one = 1;
  plenum_check(plenum_accumulate(array, &index, PLENUM_INT64, &one, PLENUM_SUM));
}

static int64_t* open_view(plenum_array array, int64_t begin, int64_t end, plenum_view* view) {
  void* data = NULL;
  plenum_check(plenum_view_open(array, &begin, &end, PLENUM_UPDATE, PLENUM_INT64, &data, NULL, view));
  return data;
}

static void check_shared_objects(plenum_runtime runtime, int rank, int ranks) {
  const int64_t turns = (int64_t)ranks * THREADS * ROUNDS, zero = 0, one = 1;
  const plenum_array drawn = vector(runtime, "drawn", turns), guarded = vector(runtime, "guarded", 1);
  const plenum_array rows = vector(runtime, "rows", (int64_t)ranks * THREADS * ROW);
  plenum_variable tickets;
  plenum_mutex mutex;
  plenum_check(plenum_variable_create(runtime.world, "tickets", PLENUM_INT64, NULL, &tickets));
  plenum_check(plenum_mutex_create(runtime.world, "mutex", &mutex));
#pragma omp parallel
  for (int round = 0; round < ROUNDS; ++round) {
    const int64_t first = ((int64_t)omp_get_thread_num() * ranks + rank) * ROW;
    int64_t value = 0;
    plenum_array own_handle;
    plenum_view view;
    plenum_check(plenum_array_open(runtime, "drawn", PLENUM_INT64, 1, &own_handle));
    plenum_check(plenum_variable_fetch_add(tickets, PLENUM_INT64, &one, &value));
    add_one(own_handle, value);
    plenum_check(plenum_array_free(&own_handle));

    plenum_check(plenum_lock(mutex, PLENUM_EXCLUSIVE));
    expect(says(plenum_lock(mutex, PLENUM_EXCLUSIVE), "not recursive"), "the holder cannot lock again");
    value = at(guarded, 0) + 1;
    plenum_check(plenum_put(guarded, &zero, PLENUM_INT64, &value));
    plenum_check(plenum_unlock(mutex, PLENUM_EXCLUSIVE));

    int64_t* row = open_view(rows, first, first + ROW, &view);
    for (int k = 0; k < ROW; ++k) ++row[k];
    plenum_check(plenum_view_close(&view));
  }
  plenum_check(plenum_barrier(runtime.world));
  expect(at(guarded, 0) == turns, "the mutex excludes threads");
#pragma omp parallel for
  for (int64_t i = 0; i < turns; ++i) expect(at(drawn, i) == 1, "each ticket is drawn once");
#pragma omp parallel for
  for (int i = 0; i < ranks * THREADS * ROW; ++i) expect(at(rows, i) == ROUNDS, "views keep all stores");
}

static void check_errors_and_regions(plenum_runtime runtime) {
  const plenum_array array = vector(runtime, "small", 1);
  plenum_check(plenum_region_begin(runtime, "outer"));
#pragma omp parallel
  {
    const int64_t index = 7000 + omp_get_thread_num();
    int64_t value = 0;
    char number[24];
    snprintf(number, sizeof number, "%d", (int)index);
    expect(omp_get_num_threads() == THREADS, "OpenMP gives the threads");
    plenum_check(plenum_region_begin(runtime, number));
    const int status = plenum_get(array, &index, PLENUM_INT64, &value);
#pragma omp barrier
    expect(says(status, number), "each thread has its own last error");
    plenum_check(plenum_region_end(runtime));
    if (omp_get_thread_num() != 0) expect(says(plenum_region_end(runtime), "no region"), "regions are a thread's own");
    expect(says(plenum_push(PLENUM_INT64, &value), "no task"), "there is no task outside a run");
  }
  plenum_check(plenum_region_end(runtime));
}

/* In every third task, a thread other than the task's own makes a bad call. No thread closes its view. */
static int fill_row(int64_t task, void* rows) {
#pragma omp parallel
  {
    const int64_t first = (task * THREADS + omp_get_thread_num()) * ROW;
    plenum_view view;
    int64_t* row = open_view(*(plenum_array*)rows, first, first + ROW, &view);
    for (int k = 0; k < ROW; ++k) row[k] = 5;
    if (task % 3 == 1 && omp_get_thread_num() == 2) at(*(plenum_array*)rows, 987654);
  }
  return PLENUM_OK;
}

static int visit(const void* item, void* visits) {
  if (*(const int*)item >= 0) {
    add_one(*(plenum_array*)visits, *(const int*)item);
    return PLENUM_OK;
  }
#pragma omp parallel for
  for (int child = 0; child < THREADS * ROUNDS; ++child) plenum_check(plenum_push(PLENUM_INT32, &child));
  return *(const int*)item == -1 ? PLENUM_OK : plenum_set_error(PLENUM_ERROR, "its items are dropped");
}

static int try_to_push(const void* item, void* unused) {
  (void)unused;
#pragma omp parallel
  if (omp_get_thread_num() != 0) expect(says(plenum_push(PLENUM_INT32, item), "one runtime"), "it does not guess");
  return PLENUM_OK;
}

static void check_tasks(plenum_runtime runtime) {
  plenum_array rows = vector(runtime, "task_rows", (int64_t)TASKS * THREADS * ROW);
  plenum_array visits = vector(runtime, "visits", (int64_t)THREADS * ROUNDS);
  plenum_pool pool;
  plenum_check(plenum_pool_create(runtime.world, NULL, &pool));
  expect(plenum_for_each(pool, TASKS, fill_row, &rows) == PLENUM_ERROR_TASKS_FAILED, "any thread can fail its task");
  for (int failure = 0; failure < TASKS / 3; ++failure) {
    int64_t task = 0;
    const char* reason = NULL;
    plenum_check(plenum_pool_failure(pool, failure, &task, &reason));
    expect(task == 3 * failure + 1 && strstr(reason, "987654") != NULL, "the reason is that thread's");
  }
  for (int i = 0; i < TASKS * THREADS * ROW; ++i)
    expect(at(rows, i) == (i / (THREADS * ROW) % 3 == 1 ? 0 : 5), "all threads' writes are the task's");

  const int roots[] = {-1, -2, -1};
  expect(plenum_explore(pool, 3, visit, &visits, PLENUM_INT32, roots) == PLENUM_ERROR_TASKS_FAILED, "one root fails");
  for (int i = 0; i < THREADS * ROUNDS; ++i) expect(at(visits, i) == 2, "all threads' items are the task's");

  plenum_runtime second;
  unsetenv("PLENUM_OPTIONS");
  plenum_check(plenum_open(MPI_COMM_SELF, NULL, &second));
  plenum_check(plenum_explore(pool, 3, try_to_push, NULL, PLENUM_INT32, roots));
  plenum_check(plenum_close(&second));
}

static int body(plenum_runtime runtime, void* unused) {
  (void)unused;
  int rank = 0, ranks = 0;
  plenum_check(plenum_group_rank(runtime.world, &rank));
  plenum_check(plenum_group_size(runtime.world, &ranks));
  check_shared_objects(runtime, rank, ranks);
  check_errors_and_regions(runtime);
  check_tasks(runtime);
  return PLENUM_OK;
}

int main(int argc, char** argv) {
  omp_set_dynamic(0);
  omp_set_num_threads(THREADS);
  return plenum_run(argc, argv, NULL, body, NULL);
}
