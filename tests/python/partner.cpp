// The C++ rank of a job whose other rank runs the scenario `mixed`.

#include <plenum/dsm.hpp>

#include <cstdint>

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const auto grid = world.array<double, 2>("grid", {4, 6});
    const auto is_ready = world.variable<bool>("ready");
    const plenum::Mutex mutex = world.mutex("lock");
    const auto own = world.split("compiled").array<std::int32_t>("own", 3);
    is_ready.wait(false);
    mutex.lock();
    own.put(2, static_cast<std::int32_t>(grid.get({3, 1})));
    mutex.unlock();
    world.allreduce(std::int64_t{5});
    world.barrier();
  });
}
