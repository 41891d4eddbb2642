#include <iostream>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const auto squares = world.array<std::size_t>("squares", 1000);  // one array, shared by all ranks

    plenum::Pool pool(world);  // idle ranks take the next tasks
    pool.for_each(1000, [&](std::size_t i) { squares.put(i, i * i); });

    if (world.leads()) std::cout << "999 squared is " << squares.get(999) << '\n';
  });
}
