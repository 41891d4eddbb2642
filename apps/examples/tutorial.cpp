// The program of docs/tutorial.md. Each row of `rods` is a rod that cools at one end.
// The argument says how many of the tutorial's two fixes to apply.

#include <chrono>
#include <cstdio>
#include <string_view>

#include <plenum/dsm.hpp>

namespace {

constexpr std::size_t rows = 256;
constexpr std::size_t columns = 256;
constexpr int steps = 50;

// Returns the heat that the rod loses in this step.
double cool(double* rod) {
  const double lost = rod[0] / 4;
  rod[0] -= lost;
  for (std::size_t i = 1; i < columns; ++i) {
    const double flow = (rod[i] - rod[i - 1]) / 4;
    rod[i] -= flow;
    rod[i - 1] += flow;
  }
  return lost;
}

void simulate(const plenum::Group& world, int fixes) {
  const std::size_t block_rows = fixes >= 2 ? rows / world.size() : rows;
  const auto rods = world.array<double, 2>("rods", {rows, columns}, {.block = {block_rows, columns}});
  const auto lost = world.variable<double>("lost");
  const plenum::Range mine = rods.local_range();
  rods.fill({mine, {0, columns}}, 100.0);
  world.barrier();

  const auto start = std::chrono::steady_clock::now();
  double my_loss = 0;
  for (int step = 0; step < steps; ++step) {
    {
      const auto view = rods.update({mine, {0, columns}});
      for (std::size_t row = mine.begin; row < mine.end; ++row) {
        const double heat = cool(&view(row, 0));
        if (fixes >= 1) {
          my_loss += heat;
        } else {
          lost.update([&](double& sum) { sum += heat; });
        }
      }
    }
    world.barrier();
  }
  const double total = fixes >= 1 ? world.allreduce(my_loss) : lost.load();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (world.leads()) std::printf("heat lost: %.1f, in %.3f s\n", total, elapsed.count());
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view fixes = argc > 1 ? argv[1] : "0";
  if (argc > 2 || (fixes != "0" && fixes != "1" && fixes != "2")) {
    std::fputs("Usage: example-tutorial [0|1|2]   (how many fixes to apply)\n", stderr);
    return 2;
  }
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) { simulate(runtime.world(), fixes[0] - '0'); });
}
