// Programs for tests that put them on unusual machines. The first argument names one. A wrong value is an exception.
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <plenum/dsm.hpp>
#include <plenum/error.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using plenum::Group;

constexpr std::size_t mebibyte = 1 << 20;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("it is not so that " + what);
}

template <class F>
void require_refusal(const std::string& advice, F call) {
  try {
    call();
  } catch (const plenum::ResourceError& error) {
    return require(std::string(error.what()).find(advice) != std::string::npos, advice + " is in " + error.what());
  }
  require(false, "a call was refused with " + advice);
}

/// Prints how many ranks share rank 0's node, NUMA node and domain.
void neighbours(const Group& world) {
  const auto ranks = world.array<int>("ranks", world.size());
  ranks.put(world.rank(), world.rank() + 1);
  world.barrier();
  for (int rank = 0; rank < world.size(); ++rank) require(ranks.get(rank) == rank + 1, "all see each write");
  for (const auto locality : {plenum::Locality::node, plenum::Locality::numa, plenum::Locality::domain}) {
    const int size = world.split(locality).size();
    if (world.leads()) std::cout << size << (locality == plenum::Locality::domain ? '\n' : ' ');
  }
}

std::size_t resident_shared_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "RssShmem:") {
  }
  std::size_t kibibytes = 0;
  require(static_cast<bool>(status >> kibibytes), "the kernel counts shared pages");
  return kibibytes << 10;
}

/// For two domains, of which the second has 256 MiB.
void memory_limit(const Group& world) {
  constexpr std::size_t limit = 256 * mebibyte, remote_mebibytes = 288;
  require_refusal("memory left", [&] { world.array<char>("too large", 2 * limit); });

  const auto remote = world.array<char>("remote", remote_mebibytes * mebibyte, {.home = plenum::Home::first});
  for (std::size_t i = 0; world.leads() && i < remote_mebibytes; ++i) remote.put(i * mebibyte, static_cast<char>(i));
  const auto sweep = [&](std::size_t mebibytes) {
    for (std::size_t i = 0; i < mebibytes; ++i) {
      const auto view = remote.read({i * mebibyte, (i + 1) * mebibyte});
      require(*view.data() == static_cast<char>(i), "a copy holds the home's value");
      require(resident_shared_bytes() < limit, "homes and copies stay within the limit");
    }
  };
  world.barrier();
  if (!world.leads()) {
    sweep(remote_mebibytes);
    require_refusal("take it in parts", [&] { remote.read({0, remote_mebibytes * mebibyte}); });
  }

  // With a full cache, these homes would be too much.
  constexpr std::size_t own_size = 400 * mebibyte / sizeof(long);
  const auto own = world.array<long>("own", own_size);
  if (!world.leads()) {
    for (std::size_t i = own_size / 2; i < own_size; i += 512) own.put(i, 1);
    sweep(80);
  }
  world.barrier();
}

/// For four ranks that share 256 MiB.
void crowded_memory(const Group& world) {
  require_refusal("memory left", [&] { world.array<char>("too large", 200 * mebibyte); });
  const auto array = world.array<char>("array", 150 * mebibyte);
  array.fill(array.local_range(), 1);
  world.barrier();
}

/// Signals every process, as a batch system does before the time limit.
void warning(const Group& world, const std::vector<pid_t>& processes) {
  const auto handler = [](int) {};
  std::signal(SIGUSR1, handler);
  world.barrier();
  for (const pid_t process : processes) require(kill(process, SIGUSR1) == 0, "a process lives");
  neighbours(world);
}

/// For a limit of 32 MiB on the size of files.
void file_size_limit(const Group& world) {
  const auto kept = world.variable<long>("kept", 7);
  for (std::size_t round = 0; round < 40; ++round) {
    const std::size_t size = (1 + round % 3) * mebibyte / sizeof(long);
    const auto array = world.array<long>("array", size);
    require(array.get(0) == 0 && array.get(size / 2) == 0, "a new array is zero");
    world.barrier();
    array.fill(array.local_range(), -1);
    world.barrier();
    require(array.get(0) == -1 && array.get(size - 1) == -1, "all see each write");
    world.barrier();
  }
  require_refusal("ulimit -f", [&] { world.array<char>("too large", 40 * mebibyte); });
  require(kept.load() == 7, "a variable keeps its value");
}

/// What a process does between MPI_Init and Plenum's start.
void prepare(const std::string& step, int process) {
  if (step == "leave_network" && process >= 2) require(unshare(CLONE_NEWNET) == 0, "it has a network of its own");
  if (step.starts_with('/') && process == 0) {
    for (int i = 0; i < 64; ++i) require(open(step.c_str(), O_RDONLY) >= 0, "the input opens");
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<pid_t> processes;
  const std::map<std::string, std::function<void(const Group&)>> scenarios{
      {"neighbours", neighbours},
      {"memory_limit", memory_limit},
      {"crowded_memory", crowded_memory},
      {"file_size_limit", file_size_limit},
      {"warning", [&](const Group& world) { warning(world, processes); }}};
  const auto scenario = scenarios.at(argc > 1 ? argv[1] : "");
  int level = 0, process = 0, size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argv[1] == std::string("warning")) {
    const pid_t own = getpid();
    processes.resize(size);
    MPI_Allgather(&own, 1, MPI_INT, processes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  }
  if (argc > 2) prepare(argv[2], process);
  const int status = plenum::run(argc, argv, [&](plenum::Runtime& runtime) { scenario(runtime.world()); });
  MPI_Finalize();
  return status;
}
