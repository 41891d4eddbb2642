#include <fmt/format.h>

#include <cstdint>
#include <plenum/dsm.hpp>
#include <string>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/threads.hpp"
#include "common/verdict.hpp"
#include "jacobi/solver.hpp"

namespace plenum::jacobi {
namespace {

struct Problem {
  std::uint64_t size = 1024;
  std::uint64_t iterations = 100;
  std::uint64_t threads = 1;
  std::string checkpoint, restart;
  std::uint64_t checkpoint_every = 100;
  bool size_given = false;
};

/// Returns the number of iterations that the file has had.
std::uint64_t restart(const Group& world, const Problem& problem, const Solver& solver) {
  const auto iteration = world.variable<std::uint64_t>("iteration");
  load(world, problem.restart, {{"grid", solver.grid()}, {"iteration", iteration}});
  const std::uint64_t done = iteration.load();
  if (done <= problem.iterations) return done;
  throw UsageError(fmt::format("'{}' is at iteration {}, so --iterations must be at least that, not {}",
                               problem.restart, done, problem.iterations));
}

void checkpoint(const Group& world, const Problem& problem, const Solver& solver, std::uint64_t done) {
  save(world, problem.checkpoint, {{"grid", solver.grid()}, {"iteration", world.variable("iteration", done)}});
}

void solve(const Group& world, Problem problem, bool as_json) {
  if (!problem.restart.empty() && !problem.size_given) {
    const auto shape = saved_shape(world, problem.restart, "grid");
    if (shape.size() == 2 && shape[0] == shape[1] && shape[0] > 0) problem.size = shape[0];
  }
  Solver solver(world, problem.size, problem.threads);
  const std::uint64_t first = problem.restart.empty() ? 0 : restart(world, problem, solver);
  // The first one shows at once whether the file can be written.
  if (!problem.checkpoint.empty()) checkpoint(world, problem, solver, first);
  const app::Stopwatch stopwatch;
  {
    app::Progress progress("iterating", problem.iterations, world.leads());
    for (std::uint64_t done = first + 1; done <= problem.iterations; ++done) {
      solver.step();
      const bool due = done % problem.checkpoint_every == 0 || done == problem.iterations;
      if (due && !problem.checkpoint.empty()) checkpoint(world, problem, solver, done);
      progress.update(done);
    }
  }
  const double seconds = stopwatch.seconds();
  const double checksum = solver.checksum();
  const bool verified = solver.verify(problem.iterations);
  if (!world.leads()) return;

  app::report(
      as_json,
      app::Json::object({{"verified", verified},
                         {"checksum", checksum},
                         {"size", problem.size},
                         {"iterations", problem.iterations},
                         {"restarted_at", first},
                         {"ranks", world.size()},
                         {"threads", problem.threads},
                         {"seconds", seconds}}),
      fmt::format("Jacobi {0} x {0}, {1} iterations on {2} compute rank(s){3}: {4:.3f} s\nchecksum {5}", problem.size,
                  problem.iterations, world.size(), app::of_threads(problem.threads), seconds, checksum));
}

}  // namespace
}  // namespace plenum::jacobi

int main(int argc, char** argv) {
  plenum::jacobi::Problem problem;
  plenum::app::CommandLine command("plenum-jacobi", "Relaxes a shared grid, and checks it against a serial sweep.");
  const auto size = command.count("--size", problem.size, "Points along each side of the grid", 1, 1U << 24U);
  command.count("--iterations", problem.iterations, "Sweeps over the grid, those before a restart included");
  plenum::app::add_threads_option(command, problem.threads);
  const auto checkpoint =
      command.text("--checkpoint", problem.checkpoint, "Keep the latest state in this HDF5 file").value_name("FILE");
  command.count("--checkpoint-every", problem.checkpoint_every, "Sweeps between checkpoints", 1).needs(checkpoint);
  command.text("--restart", problem.restart, "Go on from a checkpoint, on any number of ranks").value_name("FILE");
  return command.run(argc, argv, [&] {
    problem.size_given = size.given();
    return plenum::run(
        argc, argv, [&](plenum::Runtime& runtime) { plenum::jacobi::solve(runtime.world(), problem, command.json()); });
  });
}
