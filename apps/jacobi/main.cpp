#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <plenum/dsm.hpp>
#include <string>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/steps.hpp"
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

void solve(const Group& world, Problem problem, bool as_json) {
  if (!problem.restart.empty() && !problem.size_given) {
    const auto shape = saved_shape(world, problem.restart, "grid");
    if (shape.size() == 2 && shape[0] == shape[1] && shape[0] > 0) problem.size = shape[0];
  }
  Solver solver(world, problem.size, problem.threads);
  const auto iteration = world.variable<std::uint64_t>("iteration");
  const auto state = [&] { return std::vector<Dataset>{{"grid", solver.grid()}, {"iteration", iteration}}; };
  if (!problem.restart.empty()) load(world, problem.restart, state());
  if (const std::uint64_t done = iteration.load(); done > problem.iterations) {
    throw UsageError(fmt::format("'{}' is at iteration {}, so --iterations must be at least that, not {}",
                                 problem.restart, done, problem.iterations));
  }
  const auto keep_file = [&](std::uint64_t done) {
    if (problem.checkpoint.empty()) return;
    if (world.leads()) iteration.store(done);
    save(world, problem.checkpoint, state());
  };

  app::Stopwatch stopwatch;
  std::optional<app::Progress> progress(std::in_place, "iterating", problem.iterations, world.leads());
  const auto start = [&](std::uint64_t done) {
    keep_file(done);  // which shows at once whether the file can be written
    stopwatch = {};
  };
  const std::uint64_t first =
      app::take_steps(world, solver, iteration, problem.iterations, start, [&](std::uint64_t done) {
        if (done % problem.checkpoint_every == 0 || done == problem.iterations) keep_file(done);
        progress->update(done);
      });
  progress.reset();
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
