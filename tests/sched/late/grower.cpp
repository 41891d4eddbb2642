// sched_grower SCENARIO [NUMBER]...: a job that asks for late workers, and prints what came of it.

#include "kinds_job.hpp"
#include "wave_job.hpp"

#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace plenum::test {
namespace {

constexpr std::size_t wave_tasks = 1000;

/// Set before the runtime starts.
std::string greeting_end;

/// A member does little before a late worker has come. No daemon knows this job.
const bool registered = register_job<std::string>("greet", [](const JobContext& context, const std::string& greeting) {
  return [greeting, name = context.worker()](std::size_t) {
    if (name.starts_with("rank")) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return greeting + name + greeting_end;
  };
});

std::ofstream unflushed;

const bool exits = register_job<int>("exit", [](const JobContext& context, int) {
  if (!context.worker().starts_with("rank")) std::exit(3);
  return [](std::size_t) {};
});

struct Scene {
  explicit Scene(const Group& group) : world(group) {
    for (std::size_t i = input.local_range().begin; i < input.local_range().end; ++i)
      input.put(i, static_cast<double>(i + 1));
    world.barrier();
  }

  void say(const std::string& line) const {
    if (world.leads()) fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  /// Each element holds its input once for each run, or nothing if its task failed.
  std::size_t untouched(double runs) const {
    std::size_t count = 0;
    for (std::size_t i = 0; i < wave_tasks; ++i) {
      count += output.get(i) == 0 ? 1 : 0;
      if (output.get(i) != 0 && output.get(i) != runs * input.get(i))
        throw Error(fmt::format("element {} is wrong", i));
    }
    return count;
  }

  Group world;
  Array<double> input = world.array<double>("input", wave_tasks, {.block = 100, .home = Home::cyclic});
  Array<double> output = world.array<double>("output", wave_tasks, {.block = 100, .home = Home::cyclic});
  Variable<int> arrived = world.variable<int>("arrived"), doomed = world.variable<int>("doomed");
};

void say_bits(const Scene& scene, Pool& pool, const Wave& first) {
  const double sum = pool.reduce(wave_tasks, 0.0, NamedTask<double>("wave", first), std::plus());
  scene.say(fmt::format("{} joined", pool.stats().workers_joined));
  const std::vector<double> terms = pool.map(wave_tasks, NamedTask<double>("wave", Wave{}));
  pool.for_each(wave_tasks, NamedTask<double>("wave", Wave{}));
  scene.say(fmt::format("bits {:a} {:a} {}", sum, terms.at(777), scene.untouched(3)));
}

/// The tasks are shared between two labels.
void apart(const Scene& scene) {
  Pool pool = Pool(scene.world, "attempts=20").bind([](std::size_t i) {
    return Place::labelled(i / 50 % 2 == 0 ? "node1" : "node2");
  });
  bool has_said = false;
  pool.on_progress([&](std::size_t, std::size_t) {
    if (scene.arrived.load() >= 2 && !std::exchange(has_said, true)) scene.say("both are at work");
  });
  say_bits(scene, pool, {.meeting = 2});
}

/// The numbers are of spawned workers, daemons' workers, victims among them, and the seed.
void mixed(const Scene& scene, const std::vector<std::uint64_t>& numbers, bool babbles) {
  Pool pool(scene.world, "attempts=20");
  pool.grow({.spawned = numbers.at(0), .from_daemons = numbers.at(1)});
  const Wave wave{scene.world.size() + static_cast<int>(numbers[0] + numbers[1]),
                  static_cast<int>(numbers.at(2)),
                  numbers.at(3),
                  -1,
                  -1,
                  babbles};
  say_bits(scene, pool, wave);
}

/// Every task is bound to the label "gpu".
void labelled(const Scene& scene, const char* options, const Wave& wave) {
  Pool pool = Pool(scene.world, options).bind([](std::size_t) { return Place::labelled("gpu"); });
  if (wave.meeting > 0) {
    pool.on_progress([&](std::size_t, std::size_t) {
      if (scene.arrived.load() == 1) scene.say("one has arrived");
    });
  }
  const auto partial = pool.try_map(wave_tasks, NamedTask<double>("wave", wave));
  const TaskFailure first = partial.failures.empty() ? TaskFailure{0, "none"} : partial.failures[0];
  scene.say(fmt::format("{} failed, {} untouched; {}: {}", partial.failures.size(), scene.untouched(1), first.task,
                        first.reason));
}

void greet(const Scene& scene, bool from_daemon) {
  Pool pool(scene.world);
  if (from_daemon) pool.grow({.from_daemons = 1, .required = true});
  pool.on_progress([&](std::size_t, std::size_t) { pool.grow({.spawned = from_daemon ? 0U : 1U}); });
  const auto greetings = pool.map(2000, NamedTask<std::string>("greet", std::string("hello from ")));
  scene.say(std::ranges::max(greetings));
}

void check_reads(const Scene& scene, Pool& pool) {
  const Group& world = scene.world;
  const std::array arrays{
      world.array<double, 2>("rows", {side, side}),
      world.array<double, 2>("blocks", {side, side}, {.block = {7, 11}, .home = Home::cyclic}),
      world.array<double, 2>(
          "tiles", {side, side},
          {.block = {},
           .home = Home::tiled,
           .cuts = {{{}, world.size() > 1 ? std::vector<std::size_t>{61} : std::vector<std::size_t>{}}}})};
  for (int round = 1; round <= 2; ++round) {
    for (std::size_t i = 0; world.leads() && i < 3 * side * side; ++i)
      arrays[i % 3].put({i / 3 / side, i / 3 % side}, cell(round, i / 3 / side, i / 3 % side));
    scene.say(fmt::format("{} wrong", pool.reduce(90, 0, NamedTask<int>("reread", round), std::plus())));
  }
}

/// All but the pushed items are for a late worker.
void kinds(const Scene& scene) {
  const Group& world = scene.world;
  const auto tally = world.array<std::int64_t>("tally", 4), steps = world.array<std::int64_t>("steps", 1);
  Pool pool = Pool(world).bind([](std::size_t) { return Place::labelled("gpu"); });
  const std::string spelt = pool.reduce(1000, std::string(), NamedTask<std::string>("spell", 0), Bracket());
  const auto number = [](std::size_t i) { return std::to_string(i); };
  const bool is_alike = spelt == Pool(world).reduce(1000, std::string(), number, Bracket());
  scene.say(fmt::format("spelt {}, and combined by {}", is_alike ? "alike" : "apart",
                        tally.get(0) > 500 ? "the worker" : "members"));

  pool.explore({std::string()}, NamedTask("tree", std::size_t{10}));
  scene.say(fmt::format("{} nodes, {} by the worker", tally.get(1) + tally.get(2), tally.get(2) > 0 ? "some" : "none"));

  int streamed = 0;
  pool.stream(100, NamedTask<std::string>("spell", 0),
              [&](std::size_t i, const std::string& text) { streamed += text == number(i) ? 1 : 1000; });
  scene.say(fmt::format("streamed {} results", streamed));
  check_reads(scene, pool);

  // The worker's one task makes no progress until the member has done its part.
  std::jthread writer([&] {
    if (!world.leads()) return;
    while (steps.fetch_add(0, 0) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    tally.fetch_add(3, 7);
    steps.fetch_add(0, 1);
    scene.arrived.store(1);
  });
  scene.say(fmt::format("saw {}", fmt::join(pool.map(1, NamedTask<std::vector<std::int64_t>>("keep", 0)).at(0), " ")));
}

void play(const Scene& scene, const std::string& scenario, const std::vector<std::uint64_t>& numbers) {
  const char* plugin = std::getenv("WAVE_PLUGIN");
  load_jobs(plugin != nullptr ? plugin : WAVE_PLUGIN);
  if (std::getenv("REBUILD_PLUGIN") != nullptr) std::ofstream(plugin, std::ios::app) << "another build";
  if (scenario == "spawned" || scenario == "exit") {
    Pool pool(scene.world);
    pool.grow({.spawned = 1, .required = true});
    scenario == "exit" ? pool.for_each(1, NamedTask("exit", 0)) : pool.for_each(1, NamedTask<double>("wave", Wave{}));
  }
  if (std::getenv("SAY_READY") != nullptr) scene.say("ready");
  if (scenario == "kinds") kinds(scene);
  if (scenario == "apart") apart(scene);
  if (scenario == "required") {
    Pool pool(scene.world);
    pool.grow({.required = true});
    pool.for_each(1, NamedTask<double>("wave", Wave{}));
  }
  if (scenario == "mixed" || scenario == "babble") mixed(scene, numbers, scenario == "babble");
  if (scenario == "labelled") labelled(scene, "", {});
  if (scenario == "crash") labelled(scene, "attempts=2", {.crashing = 555});
  if (scenario == "hang") labelled(scene, "attempts=2 task_timeout=1s", {.hanging = 555});
  if (scenario == "stuck") labelled(scene, "", {.meeting = 2});
  if (scenario == "greet") greet(scene, numbers.at(0) == 1);
  if (scenario == "misnamed") Pool(scene.world).for_each(1, NamedTask("wavy", Wave{}));
  if (scenario == "mistyped") Pool(scene.world).for_each(1, NamedTask<float>("wave", Wave{}));
}

}  // namespace
}  // namespace plenum::test

int main(int argc, char** argv) {
  std::vector<std::uint64_t> numbers;
  for (int i = 2; i < argc; ++i) numbers.push_back(std::stoull(argv[i]));
  if (const char* diary = std::getenv("DIARY")) {
    std::ofstream(diary, std::ios::app) << "started\n";
    plenum::test::greeting_end.push_back('!');
    plenum::test::unflushed.open(std::string(diary) + ".late", std::ios::app);
    plenum::test::unflushed << "buffered\n";
  }
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
    plenum::test::play(plenum::test::Scene(runtime.world()), argv[1], numbers);
  });
}
