// Saves a series of grids, and then starts from one of its steps.
#include <iostream>
#include <plenum/dsm.hpp>

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const auto series = world.array<float, 3>("series", {10, 40, 60});
    if (world.leads()) series.put({3, 0, 0}, 1.5);
    plenum::save(world, "series.h5", {plenum::Dataset("height", series).attribute("units", "m").attribute("hours", 6)});

    const auto grid = world.array<double, 2>("grid", {42, 62});
    const auto inside = grid.patch({{1, 41}, {1, 61}});
    plenum::load(world, "series.h5", {plenum::Dataset("height", inside).at({3, 0, 0})});  // step 3
    if (grid.get({1, 1}) != 1.5) throw plenum::Error("that was another step");
    if (world.leads()) std::cout << "step 3 begins with " << grid.get({1, 1}) << '\n';
  });
}
