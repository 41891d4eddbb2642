// With PLENUM_OPTIONS=checkpoint=DIR, it goes on from wherever it was stopped.
#include <iostream>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const auto heights = world.array<double>("heights", 1000);
    const auto year = world.variable<int>("year");
    plenum::Pool pool(world, "resumable=true");

    plenum::Checkpoint checkpoint(world, {{"heights", heights}, {"year", year}});
    for (int done = year.load(); done < 100; ++done) {
      pool.for_each(1000, [&](std::size_t i) { heights.accumulate(i, 0.5); });
      if (world.leads()) year.store(done + 1);
      checkpoint.offer();
    }
    if (world.leads()) std::cout << "the height is " << heights.get(999) << '\n';
  });
}
