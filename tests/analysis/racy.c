/* Two ranks race on one element, and one waits for the other in MPI. */
#include <plenum/plenum.h>

static void write_corner(plenum_array grid) {
  const int64_t corner[2] = {1, 2};
  const double value = 1;
  plenum_check(plenum_put(grid, corner, PLENUM_DOUBLE, &value)); /* races */
}

int main(int argc, char** argv) {
  const int64_t shape[2] = {4, 6};
  void (*volatile write)(plenum_array) = write_corner;
  plenum_runtime runtime;
  plenum_array grid;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  plenum_check(plenum_open(MPI_COMM_WORLD, NULL, &runtime));
  plenum_check(plenum_array_create(runtime.world, "grid", PLENUM_DOUBLE, 2, shape, NULL, &grid));
  write(grid);
  MPI_Barrier(MPI_COMM_WORLD);
  plenum_check(plenum_close(&runtime));
  MPI_Finalize();
  return 0;
}
