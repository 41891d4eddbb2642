/* interop-parallel-host FILE OPTIONS: a host that writes and reads with parallel HDF5, between Plenum's calls. */
#include <hdf5.h>
#include <plenum/plenum.h>
#include <stdio.h>
#include <stdlib.h>

enum { EACH = 1000 };

static void expect(int truth, const char* claim) {
  if (truth) return;
  fprintf(stderr, "not true: %s\n", claim);
  exit(1);
}

/* All ranks write or read their parts of a dataset at once. */
static void transfer(hid_t file, const char* name, int writes, int rank, int ranks, int64_t* values) {
  const hsize_t count = EACH, first = (hsize_t)rank * EACH, length = (hsize_t)ranks * EACH;
  const hid_t whole = H5Screate_simple(1, &length, NULL), part = H5Screate_simple(1, &count, NULL);
  const hid_t dataset = writes ? H5Dcreate2(file, name, H5T_NATIVE_INT64, whole, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)
                               : H5Dopen2(file, name, H5P_DEFAULT);
  const hid_t together = H5Pcreate(H5P_DATASET_XFER);
  H5Pset_dxpl_mpio(together, H5FD_MPIO_COLLECTIVE);
  H5Sselect_hyperslab(whole, H5S_SELECT_SET, &first, NULL, &count, NULL);
  expect((writes ? H5Dwrite(dataset, H5T_NATIVE_INT64, part, whole, together, values)
                 : H5Dread(dataset, H5T_NATIVE_INT64, part, whole, together, values)) >= 0,
         "the host's collective transfer works");
  H5Pclose(together);
  H5Dclose(dataset);
  H5Sclose(part);
  H5Sclose(whole);
}

static void work(plenum_group world, const char* path) {
  int64_t values[EACH];
  int rank = 0, ranks = 0;
  MPI_Comm comm;
  plenum_check(plenum_group_comm(world, &comm));
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, comm, MPI_INFO_NULL);
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  for (int i = 0; i < EACH; ++i) values[i] = rank * EACH + i;
  transfer(file, "host", 1, rank, ranks, values);
  H5Fclose(file);

  plenum_dataset dataset = {.name = "host"};
  plenum_check(plenum_array_create(world, "numbers", PLENUM_INT64, 1, (int64_t[]){ranks * EACH}, NULL, &dataset.array));
  file = H5Fopen(path, H5F_ACC_RDONLY, access);
  plenum_check(plenum_load(world, path, &dataset, 1));
  H5Fclose(file);
  dataset.name = "guest";
  plenum_check(plenum_save(world, path, &dataset, 1));

  file = H5Fopen(path, H5F_ACC_RDONLY, access);
  for (int kept = 0; kept < 2; ++kept) {
    for (int i = 0; i < EACH; ++i) values[i] = -1;
    transfer(file, kept ? "host" : "guest", 0, rank, ranks, values);
    for (int i = 0; i < EACH; ++i) expect(values[i] == rank * EACH + i, "the file has both datasets");
  }
  H5Fclose(file);
  H5Pclose(access);
}

/* It takes the place of MPI's, which a parallel HDF5 calls as it starts. */
int MPI_Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* drop, int* key,
                           void* state) {
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  expect(is_main, "only the main thread calls MPI");
  return PMPI_Comm_create_keyval(copy, drop, key, state);
}

int main(int argc, char** argv) {
  int provided = 0, computes = 0;
  plenum_runtime runtime;
  if (argc != 3) return 2;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  plenum_check(plenum_open(MPI_COMM_WORLD, argv[2], &runtime));
  plenum_check(plenum_computes(runtime, &computes));
  if (computes) work(runtime.world, argv[1]);
  plenum_check(plenum_close(&runtime));
  MPI_Finalize();
  return 0;
}
