#include <fmt/core.h>

#include <cstdint>
#include <plenum/dsm.hpp>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/verdict.hpp"
#include "jacobi/solver.hpp"

namespace plenum::jacobi {
namespace {

struct Problem {
  std::uint64_t size = 1024;
  std::uint64_t iterations = 100;
};

void solve(const Group& world, const Problem& problem, bool as_json) {
  Solver solver(world, problem.size);
  const app::Stopwatch stopwatch;
  {
    app::Progress progress("iterating", problem.iterations, world.leads());
    for (std::uint64_t done = 1; done <= problem.iterations; ++done) {
      solver.step();
      progress.update(done);
    }
  }
  const double seconds = stopwatch.seconds();
  const double checksum = solver.checksum();
  const bool verified = solver.verify(problem.iterations);
  if (!world.leads()) return;

  app::report(as_json,
              app::Json::object({{"verified", verified},
                                 {"checksum", checksum},
                                 {"size", problem.size},
                                 {"iterations", problem.iterations},
                                 {"ranks", world.size()},
                                 {"seconds", seconds}}),
              fmt::format("Jacobi {0} x {0}, {1} iterations on {2} compute rank(s): {3:.3f} s\nchecksum {4}",
                          problem.size, problem.iterations, world.size(), seconds, checksum));
}

}  // namespace
}  // namespace plenum::jacobi

int main(int argc, char** argv) {
  plenum::jacobi::Problem problem;
  plenum::app::CommandLine command("plenum-jacobi", "Relaxes a shared grid, and checks it against a serial sweep.");
  command.count("--size", problem.size, "Points along each side of the grid", 1, 1U << 24U);
  command.count("--iterations", problem.iterations, "Sweeps over the grid");
  return command.run(argc, argv, [&] {
    return plenum::run(
        argc, argv, [&](plenum::Runtime& runtime) { plenum::jacobi::solve(runtime.world(), problem, command.json()); });
  });
}
