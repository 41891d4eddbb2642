// Programs whose traces are known in advance, for job_test.cpp. The first argument names one.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <future>
#include <iostream>
#include <latch>
#include <mutex>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>
#include <random>
#include <thread>

#include "common/json.hpp"
#include "ledger.hpp"

namespace {

using namespace std::chrono_literals;
using plenum::Runtime;
using plenum::app::Json;
using Clock = std::chrono::steady_clock;

Json totals(const std::string& path, std::uint64_t reads, std::uint64_t writes, std::uint64_t intra,
            std::uint64_t inter) {
  return Json::object({{"path", path},
                       {"reads", reads},
                       {"writes", writes},
                       {"local", reads + writes - intra - inter},
                       {"intra_group", intra},
                       {"inter_group", inter}});
}

/// Prints what the totals must be and what the managers say they are. Then it stays until `release` exists.
void known_counts(Runtime& runtime, const std::string& release) {
  const plenum::Group world = runtime.world();
  const plenum::Tracing tracing(runtime);
  const plenum::Group domain = world.split(plenum::Locality::domain);
  const bool at_home = domain.allreduce(world.leads() ? 1 : 0) == 1;
  const std::uint64_t ranks = world.size();
  const auto away = world.allreduce<std::uint64_t>(at_home ? 0 : 1);
  const auto other_domains = world.allreduce<std::uint64_t>(!at_home && domain.leads() ? 1 : 0);

  const auto table = world.array<double>("table", 64, {.block = 64, .home = plenum::Home::first});
  const plenum::Group side = world.split(world.leads() ? "left" : "right");
  auto secret = side.array<int>("secret", 8);
  {
    const plenum::Region region = tracing.region("fill <\"the\">\ntable");
    for (int i = 0; i < 100; ++i) table.put(world.rank(), i);
  }
  world.barrier();
  if (domain.leads()) table.read({0, 64});  // which leaves a copy
  world.barrier();
  for (int i = 0; i < 70'000; ++i) table.get(i % 997 * i % 64);  // more than a ring holds
  tracing.pause();
  table.get(1);
  tracing.resume();
  const auto left = world.leads() ? secret : runtime.open_array<int>("left/secret");
  for (int i = 0; i < 5; ++i) left.get(i);
  left.put(world.rank() % 8, 1);
  world.barrier();

  const std::vector<Json> expected{
      totals("left/secret", 5 * ranks, ranks, 0, 6 * (ranks - 1)),
      totals("table", 70'000 * ranks + other_domains + 1, 100 * ranks, 100 * away + other_domains, 0)};
  if (world.rank() == world.size() - 1) {
    std::vector<Json> seen;
    for (const plenum::ObjectSummary& o : tracing.summary({.objects = "left, table"}).objects) {
      seen.push_back(totals(o.path, o.reads, o.writes, o.intra_group, o.inter_group).set("local", o.local));
    }
    std::cout << Json::object({{"expected", expected}, {"seen", seen}}).dump() << "\nready" << std::endl;
    while (!release.empty() && !std::filesystem::exists(release)) std::this_thread::sleep_for(5ms);
  }
  world.barrier();
}

/// Reads until it is killed, in bursts and lulls, in runs that fold and runs that do not.
void endless(Runtime& runtime, const std::string& ledger_path) {
  const plenum::Group world = runtime.world();
  const auto table = world.array<double>("table", 4096);
  const int file = open(ledger_path.c_str(), O_RDWR);
  auto* ledgers = static_cast<plenum::test::Ledgers*>(
      mmap(nullptr, sizeof(plenum::test::Ledgers), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  plenum::test::Ledger& ledger = ledgers->at(world.rank());
  world.barrier();
  if (world.leads()) std::cout << "ready" << std::endl;
  std::minstd_rand random(world.rank() + 1);
  for (std::uint64_t reads = 0;; std::this_thread::sleep_for(200us)) {
    const bool folds = random() % 8 == 0;
    for (int i = 0; i < 1000; ++i) table.get(folds ? 7 : random() % 4096);
    ledger.note(reads += 1000);
  }
}

void contended_lock(Runtime& runtime) {
  const auto mutex = runtime.world().mutex("mutex");
  for (int i = 0; i < 200; ++i) {
    { const std::scoped_lock lock(mutex); }
    if (i % 4 == 0) runtime.world().barrier();
  }
}

/// Rank r works r + 1 units between barriers. Prints the share of its time that rank 0 spent in them.
void uneven_work(Runtime& runtime) {
  const plenum::Group world = runtime.world();
  const Clock::time_point start = Clock::now();
  Clock::duration waited{};
  for (int step = 0; step < 150; ++step) {
    std::this_thread::sleep_for(3ms * (world.rank() + 1));
    const Clock::time_point arrival = Clock::now();
    world.barrier();
    waited += Clock::now() - arrival;
  }
  if (world.leads()) Json(std::chrono::duration<double>(waited) / (Clock::now() - start)).print();
}

void last_rank_dies(Runtime& runtime) {
  const plenum::Group world = runtime.world();
  const auto table = world.array<double>("table", 64);
  for (int i = 0; i < 4321; ++i) table.get(i < 1000 ? i * i % 64 : 3);
  if (world.rank() == world.size() - 1) raise(SIGKILL);
  world.survivors().barrier();
}

/// Meant for two domains with a small cache.
void every_kind(Runtime& runtime) {
  const plenum::Group world = runtime.world();
  constexpr std::size_t size = 1 << 17;
  const auto table = world.array<double>("table", size, {.block = 4096, .home = plenum::Home::first});
  plenum::Pool(world).for_each(500, [&](std::size_t task) { table.get(task); });
  for (int round = 0; round < 2; ++round) {
    world.barrier();
    for (std::size_t i = 0; i < size; i += 4096) table.read({i, i + 1});
    world.barrier();
    if (world.leads()) table.fill({0, size}, round);
  }
  world.barrier();
}

void calls_the_tool(Runtime& runtime, const std::string& tool) {
  const std::string command = "'" + tool + "' summary --json '" + plenum::Tracing(runtime).folder() + "'";
  if (runtime.world().leads() && std::system(command.c_str()) != 0) throw plenum::Error("the tool failed");
  runtime.world().barrier();
}

void random_reads(Runtime& runtime) {
  const auto table = runtime.world().array<double>("table", 1 << 16);
  std::minstd_rand random(1);
  for (int i = 0; i < 1'000'000; ++i) table.get(random() % (1 << 16));
}

/// Makes and drops one of everything, each time by a new name.
void churn(Runtime& runtime, int rounds) {
  const plenum::Group world = runtime.world();
  const plenum::Tracing tracing(runtime);
  const auto kept = world.array<int>("kept", 8);
  for (int round = 0; round < rounds; ++round) {
    const std::string number = std::to_string(round);
    const plenum::Region region = tracing.region("step " + number);
    const plenum::Group group = round % 8 == 0 ? world.split("group " + number) : world;
    world.array<int>("array " + number, 8).get(0);
    kept.get(0);
    if (round % 8 == 0) plenum::Pool(group).for_each(1, [](std::size_t) {});
  }
}

/// Each of four threads reads its own quarter of a table `reads` times. Thread 3 ends a region and a hold that thread 0
/// began.
void four_threads(Runtime& runtime, int reads) {
  const plenum::Group world = runtime.world();
  const plenum::Tracing tracing(runtime);
  const auto table = world.array<int>("table", 64);
  const auto mutex = world.mutex("mutex");
  const auto handed = world.mutex("handed");
  plenum::Region outer = tracing.region("outer");
  handed.lock_shared();
  std::latch all_numbered(4);
  const auto work = [&](int thread) {
    const plenum::Region region = tracing.region("work");
    all_numbered.arrive_and_wait();
    for (int i = 0; i < reads; ++i) table.get(thread * 16 + i * 7 % 16);
    for (int i = 0; i < 5; ++i) {
      const std::scoped_lock lock(mutex);
      table.put(thread * 16, i);
    }
  };
  std::vector<std::jthread> threads;
  for (int thread = 1; thread < 4; ++thread) {
    std::promise<void> numbered;
    const std::future<void> ready = numbered.get_future();
    threads.emplace_back([&, thread, numbered = std::move(numbered)]() mutable {
      table.get(thread * 16);
      numbered.set_value();
      work(thread);
      if (thread < 3) return;
      outer.end();
      handed.unlock_shared();
    });
    ready.wait();
  }
  table.get(0);
  work(0);
  threads.clear();
  world.barrier();

  const auto read_in_a_thread = [&] { std::jthread([&] { table.get(16); }).join(); };
  tracing.pause();
  read_in_a_thread();
  std::jthread([&] { tracing.resume(); }).join();
  read_in_a_thread();
  world.barrier();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  const std::string path = argc > 2 ? argv[2] : "";
  return plenum::run(argc, argv, [&](Runtime& runtime) {
    if (name == "known-counts") return known_counts(runtime, path);
    if (name == "churn") return churn(runtime, std::stoi(path));
    if (name == "four-threads") return four_threads(runtime, std::stoi(path));
    if (name == "endless") return endless(runtime, path);
    if (name == "contended-lock") return contended_lock(runtime);
    if (name == "uneven-work") return uneven_work(runtime);
    if (name == "last-rank-dies") return last_rank_dies(runtime);
    if (name == "every-kind") return every_kind(runtime);
    if (name == "calls-the-tool") return calls_the_tool(runtime, path);
    if (name == "random-reads") return random_reads(runtime);
    throw plenum::UsageError("no program is called '" + name + "'");
  });
}
