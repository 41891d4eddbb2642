// A program that suffers the faults which its first argument names. Survivors print what they saw.

#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bit>
#include <chrono>
#include <csignal>
#include <ctime>
#include <map>
#include <mutex>
#include <random>
#include <string>

namespace plenum {
namespace {

void say(const std::string& line) {
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

[[noreturn]] void hang() {
  for (;;) pause();
}

/// The signal lands wherever the process then is: in a task, a message or a wait.
void signal_after(int signal, std::chrono::nanoseconds delay) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  timer_t timer{};
  const itimerspec when{{}, {0, delay.count() + 1}};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &when, nullptr) != 0) abort();
}

double wave(std::size_t i) {
  double x = static_cast<double>(i) + 0.5;
  for (int step = 0; step < 200; ++step) x = x * 0.99 + 1 / x;
  return i % 2 == 0 ? x : -x / 3;
}

/// One run of each kind. A lost or repeated effect, a torn commit or another order of sums would change the hash.
std::uint64_t mixed_runs(Pool& pool, const Array<std::uint64_t>& sums, const Array<std::uint64_t>& rows, int round) {
  const std::size_t width = rows.shape() / 64;
  pool.for_each(64, [&](std::size_t i) {
    const std::vector<std::uint64_t> row(width, i + round);
    rows.accumulate({i * width, (i + 1) * width}, row);
    sums.accumulate(i * 997 % sums.shape(), i + 1);
  });
  pool.explore({std::size_t{1}}, [&](std::size_t node, Frontier<std::size_t>& frontier) {
    sums.accumulate(node * 31 % sums.shape(), node);
    for (std::size_t child = 2 * node; child < std::min<std::size_t>(2 * node + 2, 500); ++child) frontier.push(child);
  });
  auto hash = std::bit_cast<std::uint64_t>(pool.reduce(2001, 0.0, wave, std::plus()));
  const auto describe = [&](std::size_t i) {
    std::uint64_t total = 0;
    for (const auto* array : {&rows, &sums}) {
      const std::size_t part = array->shape() / 64;
      const auto view = array->read({i * part, (i + 1) * part});
      for (std::size_t k = 0; k < part; ++k) total = total * 31 + view.data()[k];
    }
    return std::to_string(total);
  };
  for (const std::string& text : pool.map(64, describe)) hash = hash * 1'000'003 + detail::hash(text);
  return hash;
}

/// Seed 0 is healthy. Any other dooms from one worker to all but one.
void random_faults(const Group& world, std::uint64_t seed) {
  constexpr int rounds = 8;
  std::mt19937_64 random(seed);
  std::vector<int> order(world.size());
  for (int rank = 0; rank < world.size(); ++rank) order[rank] = rank;
  std::ranges::shuffle(order, random);
  const auto victims = seed == 0 ? 0 : 1 + static_cast<int>(random() % (world.size() - 1));
  const bool doomed = std::ranges::find(order, world.rank()) - order.begin() < victims;
  random.discard(3ULL * world.rank());
  const auto fatal_round = static_cast<int>(random() % rounds);
  const int signal = random() % 2 == 0 ? SIGKILL : SIGSTOP;
  const std::chrono::nanoseconds delay(random() % 5'000'000);

  Pool pool(world, fmt::format("attempts={} duplicates={} overlap={}", world.size() + 1, seed % 2, seed / 2 % 2));
  const auto sums = world.array<std::uint64_t>("sums", 16384), rows = world.array<std::uint64_t>("rows", 64 * 2048);
  if (doomed) say(fmt::format("rank {} gets {}", world.rank(), signal == SIGKILL ? "SIGKILL" : "SIGSTOP"));
  world.barrier();
  // No one may be lost while another is still in the barrier, and a bound task waits until its rank is out of it.
  pool.bind([](std::size_t i) { return Place::rank(static_cast<int>(i)); }).for_each(world.size(), [](std::size_t) {});
  std::uint64_t hash = 0;
  for (int round = 0; round < rounds; ++round) {
    if (doomed && round == fatal_round) signal_after(signal, delay);
    hash = hash * 31 + mixed_runs(pool, sums, rows, round);
  }
  if (doomed) hang();
  const Group survivors = world.survivors();
  if (survivors.size() != world.size() - victims) throw Error(fmt::format("{} ranks survived", survivors.size()));
  say(fmt::format("hash {:x}", hash));
}

/// Task 777 shares its chunk with hundreds of others.
void bad_task(const Group& world, const char* options, void (*fault)()) {
  const auto counts = world.array<int>("counts", 2000);
  const auto partial = Pool(world, options).try_map(2000, [&](std::size_t i) {
    counts.accumulate(i, 1);
    if (i == 777) fault();
    return i;
  });
  for (std::size_t i = 0; i < 2000; ++i) {
    const bool right =
        i == 777 ? counts.get(i) == 0 && !partial.values[i] : counts.get(i) == 1 && partial.values[i] == i;
    if (!right) throw Error(fmt::format("task {} is wrong", i));
  }
  const int left = world.survivors().size();
  say(fmt::format("task {}: {}; {} left", partial.failures.at(0).task, partial.failures.at(0).reason, left));
}

/// Two tasks that crash would take six workers at three attempts each.
void two_bad_tasks(const Group& world) {
  const auto partial = Pool(world).try_map(100, [](std::size_t i) {
    const rlimit no_core{};
    if (i == 50 || i == 51) setrlimit(RLIMIT_CORE, &no_core);
    if (i == 50) raise(SIGSEGV);
    if (i == 51) std::abort();
    return i;
  });
  for (const auto& failure : partial.failures) say(fmt::format("task {} failed", failure.task));
  say(fmt::format("{} left", world.survivors().size()));
}

template <class Call>
std::string outcome_of(const Call& call) {
  try {
    call();
  } catch (const RankLost&) {
    return "RankLost";
  }
  return "fine";
}

void dead_holder(const Group& world) {
  const Mutex mutex = world.mutex("mutex");
  const auto held = world.variable<bool>("held");
  const auto ready = world.variable<int>("ready");
  ready.fetch_add(1);
  if (world.leads()) {
    for (int count = ready.load(); count < world.size();) count = ready.wait(count);
    mutex.lock();
    held.store(true);
    raise(SIGKILL);
  }
  held.wait(false);
  say("barrier: " + outcome_of([&] { world.barrier(); }));
  const Group survivors = world.survivors();
  if (survivors.leads()) say("first lock: " + outcome_of([&] { mutex.lock(); }));
  survivors.barrier();
  say("later lock: " + outcome_of([&] { const std::scoped_lock lock(mutex); }));
  const auto on_dead = [](std::size_t i) { return i == 1 ? Place::rank(0) : Place::anywhere(); };
  say(Pool(world).bind(on_dead).try_map(3, wave).failures.at(0).reason);
  say(fmt::format("sum {}", Pool(survivors).reduce(
                                10, 0, [](std::size_t) { return 1; }, std::plus())));
}

void without_duplicates(const Group& world, int signal) {
  Pool pool(world, "policy=static");
  const auto starts = world.variable<int>("starts");
  const auto task = [&](std::size_t i) {
    if (i == 500 && starts.fetch_add(1) == 0) raise(signal);
    return 1;
  };
  const int sum = pool.reduce(900, 0, task, std::plus());
  say(fmt::format("sum {}, {} lost, {} duplicates", sum, pool.stats().workers_lost, pool.stats().duplicates));
}

/// Says how long a task that killed its worker waited to start again.
void reaction(const Group& world) {
  const auto died_at = world.variable<std::int64_t>("died at");
  Pool(world).for_each(1, [&](std::size_t) {
    const std::int64_t now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    if (const std::int64_t then = died_at.load(); then != 0)
      return say(fmt::format("again after {} us", (now - then) / 1000));
    died_at.store(now);
    raise(SIGKILL);
  });
}

/// For the test to end.
void endless(const Group& world) {
  world.barrier();
  if (world.leads()) say("running");
  Pool(world).for_each(1'000'000, [](std::size_t) { usleep(1000); });
}

void segfault() {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGSEGV, SIG_DFL);
  raise(SIGSEGV);
}

void suffer(const Group& world, const std::string& fault, std::uint64_t number) {
  const std::map<std::string, std::function<void()>> scenarios{
      {"random", [&] { random_faults(world, number); }},
      {"segfault", [&] { bad_task(world, "policy=static", segfault); }},
      {"hang", [&] { bad_task(world, "task_timeout=1s attempts=2", hang); }},
      {"two-bad", [&] { two_bad_tasks(world); }},
      {"dead-holder", [&] { dead_holder(world); }},
      {"no-duplicates", [&] { without_duplicates(world, static_cast<int>(number)); }},
      {"all", [&] { Pool(world, "attempts=99").for_each(9, [&](std::size_t) { raise(static_cast<int>(number)); }); }},
      {"reaction", [&] { reaction(world); }},
      {"endless", [&] { endless(world); }},
  };
  scenarios.at(fault)();
}

}  // namespace
}  // namespace plenum

int main(int argc, char** argv) {
  const std::string fault = argv[1];
  const std::uint64_t number = argc > 2 ? std::stoull(argv[2]) : 0;
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  const bool second = rank != nullptr && std::string(rank) == "1";
  if (fault == "endless") plenum::say(fmt::format("rank {} is process {}.", rank, getpid()));
  if (fault == "early" && second) raise(SIGKILL);
  const int status = plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
    if (fault == "early" || fault == "status" || fault == "done") return;
    if (fault != "late" && fault != "last") return plenum::suffer(runtime.world(), fault, number);
    runtime.close();
    if (second || fault == "last") raise(static_cast<int>(number));
  });
  if (fault == "done" && second) raise(static_cast<int>(number));
  return fault == "status" && second ? 7 : status;
}
