// Each run adds one to every element of the array in state.h5, on however many ranks it has.
#include <filesystem>
#include <iostream>
#include <plenum/dsm.hpp>

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const auto heights = world.array<double>("heights", 1000);
    const auto runs = world.variable<int>("runs");
    const std::vector<plenum::Dataset> state{{"ocean/heights", heights}, {"runs", runs}};

    if (world.broadcast(std::filesystem::exists("state.h5"))) plenum::load(world, "state.h5", state);
    const plenum::Range mine = heights.local_range();
    for (std::size_t i = mine.begin; i < mine.end; ++i) heights.accumulate(i, 1.0);
    if (world.leads()) runs.fetch_add(1);
    plenum::save(world, "state.h5", state);

    if (world.leads()) std::cout << "after run " << runs.load() << " the height is " << heights.get(999) << '\n';
  });
}
