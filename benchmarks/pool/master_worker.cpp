// bench-master-worker CASE: the usual task farm in MPI. Rank 0 keeps four tasks in flight to each other rank.

#include "tasks.hpp"

#include <mpi.h>

#include <string>

namespace plenum::bench {
namespace {

constexpr int in_flight = 4;
constexpr int work_tag = 0, stop_tag = 1;

void lead(std::uint64_t tasks, int ranks) {
  std::uint64_t next = 0;
  const auto hand_out = [&](int worker) {
    if (next == tasks) return;
    MPI_Send(&next, 1, MPI_UINT64_T, worker, work_tag, MPI_COMM_WORLD);
    ++next;
  };
  for (int i = 0; i < in_flight * (ranks - 1); ++i) hand_out(1 + i % (ranks - 1));
  for (std::uint64_t done = 0, result = 0; done < tasks; ++done) {
    MPI_Status status;
    MPI_Recv(&result, 1, MPI_UINT64_T, MPI_ANY_SOURCE, work_tag, MPI_COMM_WORLD, &status);
    hand_out(status.MPI_SOURCE);
  }
  for (int worker = 1; worker < ranks; ++worker) MPI_Send(nullptr, 0, MPI_UINT64_T, worker, stop_tag, MPI_COMM_WORLD);
}

void follow(std::uint64_t steps) {
  for (std::uint64_t task = 0;;) {
    MPI_Status status;
    MPI_Recv(&task, 1, MPI_UINT64_T, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    if (status.MPI_TAG == stop_tag) return;
    spin(task, steps);
    MPI_Send(&task, 1, MPI_UINT64_T, 0, work_tag, MPI_COMM_WORLD);
  }
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  using namespace plenum::bench;
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool empty = argc > 1 && std::string(argv[1]) == "empty";
  const std::uint64_t tasks = empty ? 500'000 : short_tasks;
  const auto farm = [&](std::uint64_t n) { rank == 0 ? lead(n, ranks) : follow(empty ? 0 : short_task_steps); };
  farm(tasks / 10);
  MPI_Barrier(MPI_COMM_WORLD);
  const double seconds = seconds_of([&] { farm(tasks); });
  if (rank == 0) print_time(empty ? "empty tasks" : "10 µs tasks", "MPI master/worker", seconds, tasks);
  MPI_Finalize();
}
