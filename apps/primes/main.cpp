// plenum-primes: counts primes, with the help of workers that join while it runs.

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/verdict.hpp"
#include "job.hpp"

#include <plenum/sched.hpp>

#include <fmt/format.h>

#include <array>
#include <map>
#include <optional>

namespace primes {
namespace {

/// The numbers of primes below 10, 100, and so on.
constexpr std::array<std::uint64_t, 12> known{4,      25,      168,      1229,      9592,       78498,
                                              664579, 5761455, 50847534, 455052511, 4118054813, 37607912018};

void count(plenum::Runtime& runtime, std::uint64_t digits, const plenum::Growth& growth, bool json) {
  Sieve sieve{1};
  for (std::uint64_t digit = 0; digit < digits; ++digit) sieve.limit *= 10;
  const plenum::Group world = runtime.world();
  const auto total = world.array<std::uint64_t>("total", 1);

  plenum::load_jobs(PRIMES_PLUGIN);
  plenum::Pool pool(world, "duplicates=true");  // its tasks are pure
  pool.grow(growth);
  std::optional<plenum::app::Progress> progress(std::in_place, "sieving", sieve.tasks(), world.leads());
  pool.on_progress([&](std::size_t done, std::size_t) { progress->update(done); });
  std::map<std::string, std::size_t> shares;
  for (const std::string& worker : pool.map(sieve.tasks(), plenum::NamedTask<std::string>("primes", sieve)))
    ++shares[worker];
  progress.reset();
  if (!world.survivors().leads()) return;

  std::string text;
  auto workers = plenum::app::Json::object();
  for (const auto& [worker, tasks] : shares) {
    text += fmt::format("{:>6} tasks by {}\n", tasks, worker);
    workers.set(worker, tasks);
  }
  const std::uint64_t found = total.get(0);
  plenum::app::report(
      json,
      plenum::app::Json::object({{"verified", found == known.at(digits - 1)}, {"primes", found}, {"tasks", workers}}),
      text + fmt::format("{} primes below {}", found, sieve.limit));
}

}  // namespace
}  // namespace primes

int main(int argc, char** argv) {
  std::uint64_t digits = 9, spawned = 0, from_daemons = 0;
  plenum::app::CommandLine line("plenum-primes", "Counts primes, with the help of workers that join while it runs.");
  line.count("--digits", digits, "Count the primes with up to this many digits", 1, primes::known.size());
  line.count("--spawn", spawned, "Workers to start on the broker's node");
  line.count("--daemons", from_daemons, "Workers to ask of the machines in the registry");
  return line.run(argc, argv, [&] {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      primes::count(runtime, digits, {.spawned = spawned, .from_daemons = from_daemons}, line.json());
    });
  });
}
