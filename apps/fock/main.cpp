#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/verdict.hpp"
#include "fock/builder.hpp"

#include <fmt/format.h>

namespace plenum::fock {
namespace {

struct Problem {
  std::uint64_t shells = 20, tile = 12, depth = 0, iterations = 1;
  std::string pool_options;
};

void solve(const Group& world, const Problem& problem, bool as_json) {
  const Basis basis{problem.shells, problem.tile, problem.depth};
  // Its tasks are pure, and nothing else touches the arrays.
  Builder builder(world, basis, "duplicates=true, overlap=true, " + problem.pool_options);
  double seconds = 0;
  std::size_t wrong = 0;
  {
    app::Progress progress("building", problem.iterations * basis.tasks(), world.leads());
    for (std::size_t round = 0; round < problem.iterations; ++round) {
      builder.prepare(round);
      builder.pool.on_progress([&](std::size_t done, std::size_t) { progress.update(round * basis.tasks() + done); });
      const app::Stopwatch stopwatch;
      builder.build();
      seconds += stopwatch.seconds();
      builder.pool.on_progress({});
      wrong += builder.count_wrong(round);
    }
  }
  const Group survivors = world.survivors();
  if (!survivors.leads()) return;
  app::report(
      as_json,
      app::Json::object({{"verified", wrong == 0},
                         {"wrong", wrong},
                         {"size", basis.size()},
                         {"tasks", basis.tasks()},
                         {"iterations", problem.iterations},
                         {"ranks", world.size()},
                         {"workers_lost", world.size() - survivors.size()},
                         {"seconds", seconds}}),
      fmt::format(
          "Fock matrix {0} x {0}, {1} build(s) of {2} tasks on {3} compute rank(s): {4:.3f} s\n{5} wrong elements",
          basis.size(), problem.iterations, basis.tasks(), world.size(), seconds, wrong));
}

}  // namespace
}  // namespace plenum::fock

int main(int argc, char** argv) {
  using namespace plenum;
  fock::Problem problem;
  app::CommandLine command("plenum-fock", "Builds a model Fock matrix with a pool, and verifies every element.");
  command.count("--shells", problem.shells, "Tiles along each side of the matrix; the tasks grow as its fourth power",
                1, 1000);
  command.count("--tile", problem.tile, "Rows and columns of a tile", 1, 64);
  command.count("--depth", problem.depth, "Makes tasks uneven: the longest take 4 to this power times the shortest", 0,
                6);
  command.count("--iterations", problem.iterations, "Builds, each with a new density", 1, 1'000'000);
  command.text("--pool", problem.pool_options, "The pool's options, such as policy=static").value_name("OPTIONS");
  return command.run(argc, argv, [&] {
    return run(argc, argv, [&](Runtime& runtime) { fock::solve(runtime.world(), problem, command.json()); });
  });
}
