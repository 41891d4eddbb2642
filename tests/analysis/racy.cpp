// racy CASE: a small program for the race check. Each line that has a part in a race is marked with the case's name.

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include <plenum/sched.hpp>

namespace {

using namespace plenum;

struct Case {
  Runtime& runtime;
  Group world = runtime.world();
  int rank = world.rank();
  Array<int> data = world.array<int>("data", 64);
};

void use(int value) { asm volatile("" : : "r"(value)); }

// The wrong programs of the memory model's guide.

void flag_in_an_array(const Case& run) {
  if (run.rank == 0) run.data.put(0, 42);  // flag_in_an_array
  if (run.rank == 0) run.data.put(1, 1);   // flag_in_an_array
  if (run.rank != 1) return;
  for (int flag = 0; flag == 0;) flag = run.data.get(1);  // flag_in_an_array
  use(run.data.get(0));                                   // flag_in_an_array
}

void lost_update(const Case& run) {
  run.data.put(0, run.data.get(0) + 1);  // lost_update
  use(0);
}

void barrier_of_mpi(const Case& run) {
  if (run.rank == 0) run.data.put(0, 42);  // barrier_of_mpi
  MPI_Barrier(run.world.comm());
  use(run.data.get(0));  // barrier_of_mpi
}

// Only the last of many elements is both ranks'.
void long_scatter(const Case& run) {
  const auto table = run.world.array<int>("table", 5000);
  std::vector<std::size_t> indices{4999};
  for (std::size_t i = 0; i < 3000; ++i) {
    if (i / 100 % 2 == static_cast<std::size_t>(run.rank)) indices.push_back(i);
  }
  std::vector<int> values(indices.size());
  table.scatter(indices, values);  // long_scatter
  run.world.barrier();
  table.gather(indices, values);
}

void stray_store(const Case& run) {
  if (run.rank != 1) return;
  const auto view = run.data.read({0, 64});  // stray_store
  const_cast<int&>(view(5)) = 1;
}

void views_that_meet(const Case& run) {
  const auto view = run.data.write({0, 64});  // views_that_meet
  for (int i = 32 * run.rank; i <= 32 + 31 * run.rank; ++i) view(i) = run.rank + 1;
}

// The view is still open at the barrier.
void sweep_in_place(const Case& run) {
  const auto view = run.data.read({0, 64});        // sweep_in_place
  run.data.put(run.rank, view(1 - run.rank) + 1);  // sweep_in_place
  run.world.barrier();
}

void tasks_of_one_worker(const Case& run) {
  Pool(run.world).bind([](std::size_t) { return Place::rank(0); }).for_each(2, [&](std::size_t) {
    run.data.put(3, 1);  // tasks_of_one_worker
    use(0);
  });
}

void threads(const Case& run) {
  const auto work = [&] {
    run.data.put(run.rank, 1);  // threads
    use(0);
  };
  std::thread one(work), other(work);
  one.join();
  other.join();
}

// Only the second message comes after the release.
void another_communicator(const Case& run) {
  MPI_Comm first = MPI_COMM_NULL, second = MPI_COMM_NULL;
  MPI_Comm_dup(run.world.comm(), &first);
  MPI_Comm_dup(run.world.comm(), &second);
  if (run.rank == 0) {
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, first);
    run.data.put(0, 42);  // another_communicator
    run.runtime.release();
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, second);
  } else {
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, first, MPI_STATUS_IGNORE);
    run.runtime.acquire();
    use(run.data.get(0));  // another_communicator
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, second, MPI_STATUS_IGNORE);
    run.runtime.acquire();
    use(run.data.get(0));
  }
  MPI_Comm_free(&first);
  MPI_Comm_free(&second);
}

void openmp(const Case& run) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for nowait schedule(static)
    for (int i = 0; i < 32; ++i) run.data.put(32 * run.rank + i, 1);  // openmp
#pragma omp for schedule(static)
    for (int i = 0; i < 32; ++i) use(run.data.get(32 * run.rank + 31 - i));  // openmp
  }
}

// Right programs that look like wrong ones. They check their results, since an exact trace has views of its own.

void expect(bool holds) {
  if (!holds) throw Error("the result is wrong");
}

void right_views(const Case& run) {
  const auto early = run.data.read({0, 64});
  {
    const auto view = run.data.update({0, 64});
    for (int i = run.rank; i < 64; i += 2) view(i) = i + 1;
    expect(run.data.get(run.rank) == run.rank + 1);
    run.data.put(run.rank + 2, -1);
    expect(view(run.rank + 2) == -1);
  }
  run.world.barrier();
  expect(early(0) == 1 && early(3) == -1 && early(63) == 64);
  run.world.barrier();
  const auto held = run.data.write({0, 64});
  held(run.rank) = 7;
  run.world.barrier();
  expect(held(1 - run.rank) == 7 && early(run.rank) == 7);
}

void right_threads(const Case& run) {
  std::mutex mutex;
  const auto add = [&] {
    static const bool is_set_up = (run.data.put(4 + run.rank, 1), true);
    expect(is_set_up && run.data.get(4 + run.rank) == 1);
    const std::scoped_lock lock(mutex);
    run.data.put(run.rank, run.data.get(run.rank) + 1);
  };
  std::atomic<bool> is_ready = false;
  std::thread other([&] {
    add();
    run.data.put(2 + run.rank, 5);
    run.runtime.release();
    is_ready = true;
  });
  add();
  while (!is_ready) std::this_thread::sleep_for(std::chrono::microseconds(50));
  run.runtime.acquire();
  expect(run.data.get(2 + run.rank) == 5);
  other.join();
  {
    // The other thread's view closes first, and finds both stores.
    const auto view = run.data.write({8, 64});
    std::atomic<int> step = 0;
    const auto await = [&](int wanted) {
      while (step < wanted) std::this_thread::sleep_for(std::chrono::microseconds(50));
    };
    std::thread closer([&] {
      {
        const auto same = run.data.write({8, 64});
        same(10 + run.rank) = step = 1;
        await(2);
      }
      step = 3;
    });
    await(1);
    view(8 + run.rank) = 1;
    step = 2;
    await(3);
    expect(run.data.get(8 + run.rank) == 1);
    closer.join();
  }
  run.world.barrier();
  expect(run.data.get(1 - run.rank) == 2);
}

void right_openmp(const Case& run) {
#pragma omp parallel num_threads(3)
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 32; ++i) run.data.put(32 * run.rank + i, 1);
#pragma omp for
    for (int i = 0; i < 32; ++i) {
#pragma omp critical
      run.data.put(32 * run.rank, run.data.get(32 * run.rank) + (i > 0 ? run.data.get(32 * run.rank + i) : 0));
    }
  }
  run.world.barrier();
#pragma omp parallel for schedule(guided) num_threads(3)
  for (int i = 0; i < 64; ++i) use(run.data.get(i));
  expect(run.data.get(0) == 32);
}

void right_mpi(const Case& run) {
  MPI_Comm comm = run.world.comm();
  std::array<MPI_Request, 2> requests{};
  if (run.rank == 0) {
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, comm);
    run.data.put(0, 42);
    run.runtime.release();
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, comm);
  } else {
    for (MPI_Request& request : requests) MPI_Irecv(nullptr, 0, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    run.runtime.acquire();
    expect(run.data.get(0) == 42);
    MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  }
  run.data.put(1 + run.rank, 1);
  run.runtime.release();
  MPI_Ibarrier(comm, requests.data());
  for (int done = 0; done == 0;) MPI_Test(requests.data(), &done, MPI_STATUS_IGNORE);
  run.runtime.acquire();
  expect(run.data.get(2 - run.rank) == 1);

  run.data.put(3 + run.rank, 1);
  run.runtime.release();
  run.data.fetch_add(9, 1);
  while (run.data.fetch_add(9, 0) < 2) std::this_thread::sleep_for(std::chrono::microseconds(50));
  run.runtime.acquire();
  expect(run.data.get(4 - run.rank) == 1);
}

void right_tasks(const Case& run) {
  const auto square = [&](std::size_t task) {
    const auto view = run.data.write({task, task + 1});
    return view(task) = static_cast<int>(task * task);
  };
  Pool(run.world).stream(64, square, [&](std::size_t task, int) { use(run.data.get(task)); });
  Pool(run.world, "duplicates=true").for_each(32, [&](std::size_t task) {
    run.data.put(task, run.data.get(32 + task));
  });
  expect(run.data.get(1) == 33 * 33);
}

void counted(const Case& run) {
  constexpr std::size_t bytes = 64 << 20;
  const Region region = Tracing(run.runtime).region("allocate");
  const std::vector<char> pages(bytes, 1);
  use(*static_cast<const volatile char*>(pages.data()));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Case&)> cases{{"flag_in_an_array", flag_in_an_array},
                                                           {"lost_update", lost_update},
                                                           {"barrier_of_mpi", barrier_of_mpi},
                                                           {"long_scatter", long_scatter},
                                                           {"stray_store", stray_store},
                                                           {"views_that_meet", views_that_meet},
                                                           {"sweep_in_place", sweep_in_place},
                                                           {"tasks_of_one_worker", tasks_of_one_worker},
                                                           {"threads", threads},
                                                           {"another_communicator", another_communicator},
                                                           {"openmp", openmp},
                                                           {"right_views", right_views},
                                                           {"right_threads", right_threads},
                                                           {"right_openmp", right_openmp},
                                                           {"right_mpi", right_mpi},
                                                           {"right_tasks", right_tasks},
                                                           {"counted", counted}};
  return run(argc, argv, [&](Runtime& runtime) {
    for (int i = 1; i < argc; ++i) cases.at(argv[i])(Case{runtime});
  });
}
