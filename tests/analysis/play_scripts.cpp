// play-scripts FILE FIRST COUNT: runs seeded scripts on four ranks of one machine, each with an array named by its
// seed.

#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <shared_mutex>
#include <thread>

#include <plenum/sched.hpp>

#include "scripts.hpp"

namespace plenum::scripts {
namespace {

using Grid = Array<std::int64_t, 2>;

/// Makes the ranks take their steps in order, by means that a trace does not show.
class Baton {
 public:
  Baton(const Group& world, const char* path) : rank_(world.rank()) {
    const int file = open(path, O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, ranks * sizeof(sem_t)) != 0) throw Error("the baton's file cannot be made");
    turns_ = static_cast<sem_t*>(mmap(nullptr, ranks * sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    close(file);
    sem_init(&turns_[rank_], 1, 0);
    world.barrier();
  }

  /// Every rank calls it. Returns on `to` once the last holder has got here.
  void pass(int to) {
    if (holder_ != to && rank_ == holder_) sem_post(&turns_[to]);
    while (holder_ != to && rank_ == to && sem_wait(&turns_[to]) != 0) {
    }
    holder_ = to;
  }

 private:
  int rank_, holder_ = 0;
  sem_t* turns_;
};

/// Each write has a value of its own, since a store that changes nothing is not seen.
void perform(const Grid& grid, const Access& access, std::int64_t value) {
  const Box<2> box{{access.top, access.bottom}, {access.left, access.right}};
  const Index<2> corner{access.top, access.left};
  std::vector<Index<2>> indices;
  indices.reserve(access.touched.size());
  for (const int element : access.touched) indices.emplace_back(element / columns, element % columns);
  std::vector<std::int64_t> values(indices.size(), value), ones(indices.size(), 1);
  switch (access.kind) {
    case Access::get: return static_cast<void>(grid.get(corner));
    case Access::get_box: return grid.get(box, values);
    case Access::gather: return grid.gather(indices, values);
    case Access::read_view: return static_cast<void>(grid.read(box));
    case Access::accumulate: return grid.accumulate(box, ones);
    case Access::scatter_accumulate: return grid.scatter_accumulate(indices, ones);
    case Access::atomic: return static_cast<void>(grid.fetch_add(corner, 1));
    case Access::put: return grid.put(corner, value);
    case Access::put_box: return value % 2048 == 0 ? grid.put(box, values) : grid.fill(box, value);
    case Access::scatter: return grid.scatter(indices, values);
    default: break;
  }
  const auto view = grid.write(box);
  for (const Index<2> index : indices) view(index[0], index[1]) = value;
}

class Player {
 public:
  Player(Runtime& runtime, const char* path) : runtime_(runtime), baton_(world_, path) {}

  void play(std::uint64_t seed) {
    const std::array<Layout<2>, 3> layouts{{{}, {.home = Home::tiled}, {.block = {2, 2}, .home = Home::cyclic}}};
    const Grid grid = world_.array<std::int64_t, 2>(std::to_string(seed), {rows, columns}, layouts[seed % 3]);
    for (const Step& step : script_for(seed)) {
      baton_.pass(step.rank);
      value_ += 1 << 16;
      together(grid, step);
      if (world_.rank() == step.rank) alone(grid, step);
    }
  }

 private:
  std::int64_t value_of(std::size_t access) const {
    return value_ + static_cast<std::int64_t>(access + value_ / 65536 % 2) * 1024;
  }

  void together(const Grid& grid, const Step& step) {
    int token = 0;
    if (step.kind == Step::barrier) world_.barrier();
    if (step.kind == Step::half_barrier && world_.rank() % 2 == step.rank % 2) half_.barrier();
    if (step.kind == Step::broadcast) MPI_Bcast(&token, 1, MPI_INT, step.rank, world_.comm());
    if (step.kind == Step::message && world_.rank() == step.rank)
      MPI_Send(&token, 1, MPI_INT, step.object, 0, world_.comm());
    if (step.kind == Step::message && world_.rank() == step.object) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world_.comm(), &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    // Or else a later message might be the one that comes.
    if (step.kind == Step::message) baton_.pass(step.object);
    if (step.kind == Step::tasks)
      pool_.for_each(step.accesses.size(),
                     [&](std::size_t task) { perform(grid, step.accesses[task], value_of(task)); });
  }

  void alone(const Grid& grid, const Step& step) {
    std::unique_lock<Mutex> lock;
    std::shared_lock<Mutex> shared;
    std::vector<std::thread> threads;
    if (step.kind == Step::locked) lock = std::unique_lock(mutexes_.at(step.object));
    if (step.kind == Step::locked_shared) shared = std::shared_lock(mutexes_.at(step.object));
    if (step.kind == Step::store) variables_.at(step.object).store(1);
    if (step.kind == Step::load) variables_.at(step.object).load();
    if (step.kind == Step::release) runtime_.release();
    if (step.kind == Step::acquire) runtime_.acquire();
    for (std::size_t i = 0; i < step.accesses.size() && step.kind != Step::tasks; ++i) {
      const auto work = [&, i] { perform(grid, step.accesses[i], value_of(i)); };
      step.kind == Step::threads ? static_cast<void>(threads.emplace_back(work)) : work();
    }
    for (std::thread& thread : threads) thread.join();
  }

  Runtime& runtime_;
  Group world_ = runtime_.world(), half_ = world_.split(world_.rank() % 2 == 0 ? "even" : "odd");
  Baton baton_;
  std::array<Mutex, 2> mutexes_{world_.mutex("first"), world_.mutex("second")};
  std::array<Variable<int>, 2> variables_{world_.variable<int>("one"), world_.variable<int>("other")};
  Pool pool_{world_};
  std::int64_t value_ = 0;
};

}  // namespace
}  // namespace plenum::scripts

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
    plenum::scripts::Player player(runtime, argv[1]);
    const std::uint64_t first = std::stoull(argv[2]), count = std::stoull(argv[3]);
    for (std::uint64_t seed = first; seed < first + count; ++seed) player.play(seed);
  });
}
