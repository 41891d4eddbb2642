// For each kind of finding, a small program with the fault planted, and its healthy twin.

#include <chrono>
#include <iostream>
#include <map>
#include <mutex>

#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include "common/command_line.hpp"
#include "common/json.hpp"
#include "faults.hpp"

namespace {

using namespace plenum::faults;
using namespace std::chrono_literals;

// Each rank updates only its own rows of `grid`, step after step.
void sweep_own_rows(const Case& run, std::size_t ranks_per_block, plenum::Home home) {
  constexpr std::size_t rows = 16;
  constexpr std::size_t columns = 512;
  const auto grid =
      run.world.array<double, 2>("grid", {rows * run.world.size(), columns}, {{rows * ranks_per_block, columns}, home});
  const plenum::Range own = grid.local_range();
  for (std::uint64_t step = 0; step < run.steps; ++step) {
    {
      const auto view = grid.update({own, {0, columns}});
      for (std::size_t row = own.begin; row < own.end; ++row) view(row, step % columns) += 1;
    }
    run.world.barrier();
  }
  const std::uint64_t visits = (run.steps + columns - 1) / columns;
  expect(grid.get({own.begin, 0}) == static_cast<double>(visits));
}

void false_sharing(const Case& run) { sweep_own_rows(run, run.healthy ? 1 : run.world.size(), plenum::Home::blocked); }

void hot_home(const Case& run) { sweep_own_rows(run, 1, run.healthy ? plenum::Home::blocked : plenum::Home::first); }

void hot_spot(const Case& run) {
  const auto tally = run.world.array<std::uint64_t>("tally", 4096);
  for (std::uint64_t step = 0; step < run.steps && !run.healthy; ++step) tally.fetch_add(0, 1);
  if (run.healthy) tally.accumulate(0, run.steps);
  run.world.barrier();
  expect(tally.get(0) == run.steps * run.world.size());
}

// The ranks take turns to add to the same elements.
void ping_pong(const Case& run) {
  constexpr std::size_t length = 4096;
  const auto sums = run.world.array<std::uint64_t>("sums", length, {length});
  std::vector<std::uint64_t> own(length);
  for (std::uint64_t step = 0; step < run.steps; ++step) {
    const bool my_turn = static_cast<int>(step % run.world.size()) == run.world.rank();
    if (my_turn && run.healthy) ++own[step % length];
    if (my_turn && !run.healthy) {
      const auto view = sums.update({0, length});
      ++view(step % length);
    }
    run.world.barrier();
  }
  if (run.healthy) sums.accumulate({0, length}, own);
  run.world.barrier();
  expect(sums.get(0) == (run.steps + length - 1) / length);
}

void lock_contention(const Case& run) {
  const plenum::Mutex log = run.world.mutex("log");
  for (int step = 0; step < 10; ++step) {
    if (run.healthy) work_for(20ms);
    const std::scoped_lock lock(log);
    if (!run.healthy) work_for(5ms);
  }
  run.world.barrier();
}

// The lower half of the ranks reads one table and the upper half another, but the groups are the even and the odd.
void bad_grouping(const Case& run) {
  constexpr std::size_t length = 1024;
  const int rank = run.world.rank();
  const bool lower = rank < run.world.size() / 2;
  const bool in_west = run.healthy ? lower : rank % 2 == 0;
  const auto own = run.world.split(in_west ? "west" : "east").array<std::uint64_t>("table", length);
  own.fill(own.local_range(), 1);
  run.world.barrier();
  const auto table =
      in_west == lower ? own : run.runtime.open_array<std::uint64_t>(lower ? "west/table" : "east/table");
  std::uint64_t sum = 0;
  const std::uint64_t gets = run.steps - 1;  // from 1,000 single gets on, the healthy twin would be fine-grained
  for (std::uint64_t step = 0; step < gets; ++step) sum += table.get(step * 7 % length);
  run.world.barrier();
  expect(sum == gets);
}

// A rank's work is in proportion to its rows, or else one rank is slow on an even share.
void sweep_for_a_while(const Case& run, std::size_t rows, std::chrono::microseconds time) {
  const auto cells = run.world.array<double>("cells", 64 * run.world.size(), {64});
  const std::size_t first = cells.local_range().begin;
  for (int step = 0; step < 10; ++step) {
    cells.fill({first, first + rows}, step);
    work_for(time);
    run.world.barrier();
  }
}

void imbalance(const Case& run) {
  const std::size_t rows = run.healthy ? 16 : run.world.rank() == 1 ? 40 : 8;
  sweep_for_a_while(run, rows, rows * 750us);
}

void slow_rank(const Case& run) { sweep_for_a_while(run, 16, !run.healthy && run.world.rank() == 1 ? 30ms : 10ms); }

void straggler(const Case& run) {
  plenum::Pool pool(run.world);
  pool.for_each(320, [&](std::size_t) { work_for(!run.healthy && run.world.rank() == 1 ? 60ms : 5ms); });
}

void long_task(const Case& run) {
  plenum::Pool pool(run.world);
  pool.for_each(80, [&](std::size_t task) { work_for(run.healthy ? 8ms : task == 79 ? 700ms : 3ms); });
}

// For the tests of a job that is still running.
void endless(const Case& run) {
  false_sharing(run);
  for (int step = 0;; ++step) {
    // Rows reach the disk within 100 ms.
    if (step == 30 && run.world.leads()) std::cout << "swept" << std::endl;
    work_for(10ms);
    run.world.barrier();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Case&)> programs{{"false_sharing", false_sharing},
                                                              {"ping_pong", ping_pong},
                                                              {"hot_spot", hot_spot},
                                                              {"hot_home", hot_home},
                                                              {"lock_contention", lock_contention},
                                                              {"bad_grouping", bad_grouping},
                                                              {"imbalance", imbalance},
                                                              {"long_task", long_task},
                                                              {"endless", endless},
                                                              {"straggler", straggler},
                                                              {"slow_rank", slow_rank},
                                                              {"stencil", stencil},
                                                              {"page_rank", page_rank},
                                                              {"uneven", uneven},
                                                              {"late_sender", late_sender},
                                                              {"wandering_tasks", wandering_tasks},
                                                              {"tickets", tickets}};
  std::vector<std::string> names;
  names.reserve(programs.size());
  for (const auto& program : programs) names.push_back(program.first);
  std::string name;
  bool healthy = false;
  std::uint64_t steps = 1000;
  plenum::app::CommandLine line("plenum-faults", "Runs a program with a planted fault, and prints its seconds.");
  line.choice("FAULT", name, names, "The program").required();
  line.flag("--healthy", healthy, "Run the twin that follows the advice");
  line.count("--steps", steps, "How long the programs that share data run", 1);
  return line.run(argc, argv, [&] {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      const Case run{runtime, runtime.world(), healthy, steps};
      run.world.barrier();
      const auto start = std::chrono::steady_clock::now();
      programs.at(name)(run);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      if (run.world.leads()) plenum::app::Json::object({{"seconds", elapsed.count()}}).print();
    });
  });
}
