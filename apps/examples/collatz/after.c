/* Finds the number up to N whose Collatz sequence is longest. */
#include <mpi.h>
#include <plenum/plenum.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 100000 };
static int table[N];

static int steps(int64_t n) {
  int count = 0;
  for (; n != 1; ++count) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return count;
}

static int tabulate(int64_t i, void* shared) {
  return plenum_put(*(plenum_array*)shared, &i, PLENUM_INT32, &(int){steps(i + 1)});
}

int main(int argc, char** argv) {
  int provided = 0, rank = 0, size = 0, best = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  plenum_runtime runtime;
  plenum_array shared;
  plenum_pool pool;
  plenum_check(plenum_open(MPI_COMM_WORLD, "trace=traces", &runtime));
  plenum_check(plenum_array_create(runtime.world, "steps", PLENUM_INT32, 1, (int64_t[]){N}, NULL, &shared));
  plenum_check(plenum_pool_create(runtime.world, NULL, &pool));
  plenum_check(plenum_for_each(pool, N, tabulate, &shared));
  plenum_check(plenum_get_box(shared, (int64_t[]){0}, (int64_t[]){N}, PLENUM_INT32, table, N));
  plenum_check(plenum_close(&runtime));

  for (int i = 0; i < N; ++i) best = table[i] > table[best] ? i : best;
  if (rank == 0) printf("%d takes %d steps\n", best + 1, table[best]);
  MPI_Finalize();
  return 0;
}
