/* Finds the number up to N whose Collatz sequence is longest. */
#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

constexpr int N = 100000;
static int table[N];

static int steps(int64_t n) {
  int count = 0;
  for (; n != 1; ++count) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  return count;
}

int main(int argc, char** argv) {
  int provided = 0, rank = 0, size = 0, best = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  plenum::Runtime runtime(MPI_COMM_WORLD, "trace=traces");
  const auto shared = runtime.world().array<int>("steps", N);
  plenum::Pool(runtime.world()).for_each(N, [&](int64_t i) { shared.put(i, steps(i + 1)); });
  shared.get({0, N}, table);
  runtime.close();

  for (int i = 0; i < N; ++i) best = table[i] > table[best] ? i : best;
  if (rank == 0) printf("%d takes %d steps\n", best + 1, table[best]);
  MPI_Finalize();
  return 0;
}
