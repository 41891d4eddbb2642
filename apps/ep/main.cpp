#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>
#include <string>
#include <vector>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/verdict.hpp"
#include "ep/kernel.hpp"

namespace plenum::ep {
namespace {

Tally tally_all(Pool& pool, const ProblemClass& problem, bool show_progress) {
  app::Progress progress("drawing pairs", problem.batches(), show_progress);
  if (show_progress) pool.on_progress([&](std::size_t done, std::size_t) { progress.update(done); });
  const Tally tally = pool.reduce(
      problem.batches(), Tally{}, [](std::size_t batch) { return tally_batch(batch); }, std::plus<>());
  pool.on_progress({});
  return tally;
}

void solve(const Group& world, const ProblemClass& problem, const std::string& pool_options, bool as_json) {
  Pool pool(world, "duplicates=true, resumable=true, " + pool_options);  // its tasks are pure
  const app::Stopwatch stopwatch;
  const Tally tally = tally_all(pool, problem, world.leads());
  const double seconds = stopwatch.seconds();
  if (!world.survivors().leads()) return;

  const std::vector<std::uint64_t> counts(tally.counts.begin(), tally.counts.end());
  app::report(as_json,
              app::Json::object({{"verified", problem.accepts(tally)},
                                 {"class", problem.name},
                                 {"sum_x", tally.sum_x},
                                 {"sum_y", tally.sum_y},
                                 {"counts", counts},
                                 {"ranks", world.size()},
                                 {"workers_lost", pool.stats().workers_lost},
                                 {"seconds", seconds}}),
              fmt::format("NAS EP class {} on {} compute rank(s): {:.3f} s\nsums {} {}\ncounts {}", problem.name,
                          world.size(), seconds, tally.sum_x, tally.sum_y, fmt::join(counts, " ")));
}

}  // namespace
}  // namespace plenum::ep

int main(int argc, char** argv) {
  using plenum::ep::classes;
  std::vector<std::string> names;
  names.reserve(classes.size());
  for (const auto& problem : classes) names.emplace_back(problem.name);

  std::string name = names.front();
  std::string pool_options;
  plenum::app::CommandLine command("plenum-ep",
                                   "The NAS EP benchmark on the task pool, checked against its known sums.");
  command.choice("--class", name, names, "The size: 2^24, 2^25, 2^28 or 2^30 pairs");
  command.text("--pool", pool_options, "The pool's options, such as policy=guided").value_name("OPTIONS");
  return command.run(argc, argv, [&] {
    const auto& problem = classes.at(std::find(names.begin(), names.end(), name) - names.begin());
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      plenum::ep::solve(runtime.world(), problem, pool_options, command.json());
    });
  });
}
