#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/steps.hpp"
#include "common/verdict.hpp"
#include "heat/solver.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <optional>

namespace plenum::heat {
namespace {

struct Problem {
  std::uint64_t size = 96, steps = 100, threads = 1;
  std::optional<Triple> grid;
};

Triple parse_grid(const std::string& text) {
  Triple shares{};
  char extra = 0;
  const bool has_three = std::sscanf(text.c_str(), "%6zu%*[ xX×,*]%6zu%*[ xX×,*]%6zu %c", shares.data(), &shares[1],
                                     &shares[2], &extra) == 3;
  if (has_three && text.find('-') == std::string::npos && std::ranges::min(shares) > 0) return shares;
  throw UsageError(fmt::format("'{}' is not three numbers of ranks above 0, such as 2x2x1", text));
}

Layout<3> layout_for(const Problem& problem, int ranks) {
  if (!problem.grid) return {.home = Home::tiled};
  const Triple& shares = *problem.grid;
  if (const std::size_t count = shares[0] * shares[1] * shares[2]; count != static_cast<std::size_t>(ranks)) {
    throw UsageError(
        fmt::format("--grid {} is for {} compute ranks, but the job has {}", fmt::join(shares, "x"), count, ranks));
  }
  if (std::ranges::max(shares) > problem.size)
    throw UsageError(
        fmt::format("--grid {} needs a --size of at least {}", fmt::join(shares, "x"), std::ranges::max(shares)));
  return cut_into(shares, problem.size);
}

void solve(const Group& world, const Problem& problem, bool as_json) {
  Solver solver(world, problem.size, layout_for(problem, world.size()), problem.threads);
  app::Stopwatch stopwatch;
  std::optional<app::Progress> progress(std::in_place, "stepping", problem.steps, world.leads());
  const std::uint64_t first = app::take_steps(
      world, solver, world.variable<std::uint64_t>("iteration"), problem.steps, [&](std::uint64_t) { stopwatch = {}; },
      [&](std::uint64_t done) { progress->update(done); });
  progress.reset();
  const double seconds = stopwatch.seconds();
  const double error = solver.error(problem.steps);
  const std::string checksum = fmt::format("{:016x}", solver.checksum());
  if (!world.leads()) return;

  const Box<3> box = solver.grid().box_of(0);
  const std::vector<std::size_t> share{box[0].size(), box[1].size(), box[2].size()};
  app::report(as_json,
              app::Json::object({{"verified", error < tolerance},
                                 {"error", error},
                                 {"checksum", checksum},
                                 {"size", problem.size},
                                 {"steps", problem.steps},
                                 {"restarted_at", first},
                                 {"share", share},
                                 {"ranks", world.size()},
                                 {"threads", problem.threads},
                                 {"seconds", seconds}}),
              fmt::format("Heat {0} x {0} x {0}, {1} steps on {2} compute rank(s){3}, in shares of {4}: {5:.3f} s\n"
                          "greatest error {6:.1e}, checksum {7}",
                          problem.size, problem.steps, world.size(), app::of_threads(problem.threads),
                          fmt::join(share, " x "), seconds, error, checksum));
}

}  // namespace
}  // namespace plenum::heat

int main(int argc, char** argv) {
  using namespace plenum;
  heat::Problem problem;
  app::CommandLine command("plenum-heat",
                           "Spreads heat through a periodic cube, and checks it against the exact result.");
  command.count("--size", problem.size, "Points along each side of the cube", 1, 16'000);
  command.count("--steps,--iterations", problem.steps, "Steps in time");
  command
      .parsed(
          "--grid", [&](const std::string& text) { problem.grid = heat::parse_grid(text); },
          "Compute ranks along each axis, such as 2x2x1 (default: as near a cube as can be)")
      .value_name("AxBxC");
  app::add_threads_option(command, problem.threads);
  return command.run(argc, argv, [&] {
    return run(argc, argv, [&](Runtime& runtime) { heat::solve(runtime.world(), problem, command.json()); });
  });
}
