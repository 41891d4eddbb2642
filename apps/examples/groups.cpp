// Groups change a program's speed, never its result. Each team of ranks draws tickets from a counter of its own: first
// with the counters in the world, where one domain is home to them all, and then with each in its team's group.
//
//   PLENUM_OPTIONS=servers=2,embed=true mpirun -n 4 example-groups
#include <chrono>
#include <iostream>
#include <plenum/dsm.hpp>

namespace {

constexpr long tickets_per_team = 2000;

void draw_tickets(const char* label, const plenum::Group& world, const plenum::Array<long>& counters, int team) {
  world.barrier();
  const auto start = std::chrono::steady_clock::now();
  long sum = 0;
  for (long ticket = 0; (ticket = counters.fetch_add(team, 1)) < tickets_per_team;) sum += ticket;
  sum = world.allreduce(sum);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (world.leads()) std::cout << label << ": sum " << sum << " in " << time.count() << " ms\n";
}

}  // namespace

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const plenum::Group team = world.split(plenum::Locality::domain);
    const int captain = team.broadcast(world.rank());

    draw_tickets("in the world", world, world.array<long>("counters", world.size(), {.home = plenum::Home::first}),
                 captain);
    draw_tickets("in the teams", world, team.array<long>("counter", 1), 0);
  });
}
