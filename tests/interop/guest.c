/* interop-guest FILE OPTIONS: a host that asks only for MPI_THREAD_FUNNELED, uses OpenMP, and makes HDF5 and MPI calls
   of its own between Plenum's. */
#include <hdf5.h>
#include <omp.h>
#include <plenum/plenum.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 4096, THREADS = 3, ROUNDS = 5 };

static void expect(int truth, const char* claim) {
  if (truth) return;
  fprintf(stderr, "not true: %s\n", claim);
  exit(1);
}

/* What a library must leave as it found it. */
typedef struct {
  cpu_set_t cores;
  void (*signal_handlers[32])(int);
  MPI_Errhandler mpi_handler;
  H5E_auto2_t hdf5_handler;
  void* hdf5_context;
} Belongings;

static void list_belongings(Belongings* list) {
  memset(list, 0, sizeof *list);
  sched_getaffinity(0, sizeof list->cores, &list->cores);
  for (int number = 1; number < 32; ++number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0) list->signal_handlers[number] = action.sa_handler;
  }
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &list->mpi_handler);
  H5Eget_auto2(H5E_DEFAULT, &list->hdf5_handler, &list->hdf5_context);
}

static herr_t count_error(hid_t stack, void* count) {
  (void)stack;
  ++*(int*)count;
  return 0;
}

static void fill_with_threads(plenum_array array, int round) {
  plenum_array_info info;
  plenum_view view;
  void* data = NULL;
  int threads = 0;
  plenum_check(plenum_array_inquire(array, &info));
  plenum_check(
      plenum_view_open(array, &info.local_begin, &info.local_end, PLENUM_WRITE, PLENUM_INT64, &data, NULL, &view));
#pragma omp parallel for num_threads(THREADS) reduction(max : threads)
  for (int64_t i = info.local_begin; i < info.local_end; ++i) {
    ((int64_t*)data)[i - info.local_begin] = i + round;
    threads = omp_get_num_threads();
  }
  plenum_check(plenum_view_close(&view));
  expect(threads == THREADS, "OpenMP has its threads");
}

static void work(plenum_runtime runtime, const char* path) {
  static int64_t values[N];
  plenum_dataset dataset = {.name = "numbers"}, missing = {.name = "missing"};
  MPI_Comm comm;
  plenum_check(plenum_group_comm(runtime.world, &comm));
  plenum_check(plenum_array_create(runtime.world, "numbers", PLENUM_INT64, 1, (int64_t[]){N}, NULL, &dataset.array));
  missing.array = dataset.array;
  for (int round = 0; round < ROUNDS; ++round) {
    fill_with_threads(dataset.array, round);
    plenum_check(plenum_release(runtime));
    MPI_Barrier(comm);
    plenum_check(plenum_acquire(runtime));
    int wrong = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : wrong)
    for (int64_t i = 0; i < N; i += 61) {
      int64_t value = 0;
#pragma omp critical
      plenum_check(plenum_get(dataset.array, &i, PLENUM_INT64, &value));
      wrong += value != i + round;
    }
    expect(wrong == 0, "threads that take turns read what all ranks wrote");

    plenum_check(plenum_save(runtime.world, path, &dataset, 1));
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), own = H5Dopen2(file, "numbers", H5P_DEFAULT);
    plenum_check(plenum_load(runtime.world, path, &dataset, 1));
    expect(plenum_load(runtime.world, path, &missing, 1) == PLENUM_ERROR_USAGE, "a missing dataset is refused");
    expect(H5Dread(own, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0, "the host's handles stay open");
    expect(values[N - 1] == N - 1 + round, "the host reads what Plenum saved");
    H5Dclose(own);
    H5Fclose(file);
  }
}

int main(int argc, char** argv) {
  int provided = 0, computes = 0, hdf5_errors = 0;
  Belongings before, during, after;
  plenum_runtime runtime;
  if (argc != 3) return 2;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  H5Eset_auto2(H5E_DEFAULT, count_error, &hdf5_errors);
  list_belongings(&before);

  plenum_check(plenum_open(MPI_COMM_WORLD, argv[2], &runtime));
  plenum_check(plenum_computes(runtime, &computes));
  if (computes) work(runtime, argv[1]);
  list_belongings(&during);
  plenum_check(plenum_close(&runtime));

  list_belongings(&after);
  expect(memcmp((char*)&before, (char*)&during, sizeof before) == 0, "the host keeps its handlers and cores");
  expect(memcmp((char*)&before, (char*)&after, sizeof before) == 0, "the host has its handlers and cores at the end");
  expect(hdf5_errors == 0, "Plenum's HDF5 errors do not reach the host's handler");
  expect(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET) == 0, "Plenum leaves no HDF5 file open");
  MPI_Finalize();
  return 0;
}
