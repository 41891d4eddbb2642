// resume-scenario STEPS TASKS MICROSECONDS: steps of resumable runs, with a Checkpoint. It prints what it restored and
// ran, and fails if its result is wrong. The variable MISHAP says what goes wrong, and MISHAP_STEP in which step:
//   hang       it says so, and waits for ever; with MISHAP_RANKS, only in a job of that size
//   linger     it says so, and goes on once the file in MISHAP_FILE exists
//   throw      it fails by itself
//   die        its last rank is killed, unless the job has resumed

#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <numeric>
#include <thread>

namespace {

using namespace plenum;

std::string variable(const char* name, const std::string& fallback = {}) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

void say(const Group& world, const std::string& text) {
  if (world.leads()) fmt::print("{}\n", text);
  std::fflush(stdout);
}

void meet_mishap(const Group& world, bool has_resumed, Checkpoint& checkpoint) {
  const std::string mishap = variable("MISHAP"), size = std::to_string(world.size());
  if (mishap == "throw") throw Error("it went wrong");
  if (mishap == "die" && !has_resumed && world.rank() == world.size() - 1) raise(SIGKILL);
  if (mishap == "linger") {
    say(world, "lingering");
    while (access(variable("MISHAP_FILE").c_str(), F_OK) != 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (mishap != "hang" || variable("MISHAP_RANKS", size) != size) return;
  say(world, "hanging");
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) checkpoint.offer();
}

void work(const Group& world, std::int64_t steps, std::size_t tasks, std::chrono::microseconds each) {
  constexpr std::size_t side = 12;
  const auto grid = world.array<std::int64_t, 2>("grid", {side, side}, {.home = Home::tiled});
  const auto step = world.variable<std::int64_t>("step");
  const auto nodes = world.variable<std::int64_t>("deepest");
  Pool pool(world, "resumable=true");
  std::int64_t executed = 0;
  const auto square = [&](std::size_t i) {
    ++executed;
    std::this_thread::sleep_for(each);
    grid.accumulate({i % side, i / side % side}, 1);
    return static_cast<std::int64_t>(i * i);
  };
  say(world, "started");
  const std::vector<std::int64_t> squares = pool.map(tasks, square);
  pool.explore<std::int64_t>({1}, [&](std::int64_t node, Frontier<std::int64_t>& frontier) {
    ++executed;
    nodes.update([node](std::int64_t& most) { most = std::max(most, node); });
    for (std::int64_t child = 2 * node; child < 2 * node + 2 && child < 16; ++child) frontier.push(child);
  });

  Checkpoint checkpoint(world, {{"ocean/grid", grid}, {"step", step}});
  const std::int64_t first = step.load(), total = std::accumulate(squares.begin(), squares.end(), std::int64_t{0});
  for (std::int64_t done = first;; checkpoint.offer()) {
    if (std::to_string(done) == variable("MISHAP_STEP")) meet_mishap(world, checkpoint.restored(), checkpoint);
    if (done == steps) break;
    if (pool.reduce(tasks, std::int64_t{0}, square, std::plus()) != total) throw Error("a sum is wrong");
    if (++done; world.leads()) step.store(done);
  }
  std::vector<std::int64_t> cells(side * side), expected(side * side);
  grid.get({{0, side}, {0, side}}, cells);
  for (std::size_t i = 0; i < tasks; ++i) expected[i % side * side + i / side % side] += steps + 1;
  if (cells != expected || nodes.load() != 15) throw Error("the result is wrong");
  say(world, fmt::format("right, from step {} with {} tasks run", first, world.allreduce(executed)));
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, [&](Runtime& runtime) {
    if (argc != 4) throw UsageError("give STEPS TASKS MICROSECONDS");
    work(runtime.world(), std::stoll(argv[1]), std::stoull(argv[2]), std::chrono::microseconds(std::stoll(argv[3])));
  });
}
