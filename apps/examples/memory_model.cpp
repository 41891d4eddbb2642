// The right programs of docs/memory-model.md.
#include <mpi.h>

#include <plenum/dsm.hpp>
#include <stdexcept>
#include <vector>

namespace {

bool tell_that_data_is_ready(const plenum::Group& world) {
  const auto data = world.array<int>("data", 1000);
  const auto ready = world.variable<bool>("ready");
  if (world.leads()) {
    data.put(0, 42);
    ready.store(true);
  }
  ready.wait(false);
  return data.get(0) == 42;
}

bool add_from_many_ranks(const plenum::Group& world) {
  const auto total = world.array<int>("total", 1);
  total.accumulate(0, 1);
  world.barrier();
  return total.get(0) == world.size();
}

bool publish_a_view(const plenum::Group& world) {
  const auto data = world.array<int>("data", 1000);
  const plenum::Range mine = data.local_range();
  {
    const auto view = data.write(mine);
    for (std::size_t i = mine.begin; i < mine.end; ++i) view(i) = 7;
  }
  world.barrier();
  const auto all = data.read({0, data.shape()});
  return all(0) == 7 && all(data.shape() - 1) == 7;
}

bool synchronise_through_mpi(plenum::Runtime& runtime, const plenum::Group& world) {
  const auto data = world.array<int>("data", 1000);
  if (world.leads()) data.put(0, 42);
  runtime.release();
  MPI_Barrier(world.comm());
  runtime.acquire();
  return data.get(0) == 42;
}

bool get_a_halo(const plenum::Group& world) {
  const auto grid = world.array<double, 2>("grid", {600, 600}, {.home = plenum::Home::tiled});
  const plenum::Box<2> own = grid.local_box();
  const std::size_t pitch = own[1].size() + 2, left = (own[1].begin + 599) % 600;
  std::vector<double> padded((own[0].size() + 2) * pitch, -1);
  grid.get({own[0], {left, left + 1}}, plenum::Strided(&padded[pitch], {pitch, 1}));
  return padded[pitch] == 0 && padded[pitch + 1] == -1;
}

}  // namespace

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    if (!tell_that_data_is_ready(world) || !add_from_many_ranks(world) || !publish_a_view(world) ||
        !synchronise_through_mpi(runtime, world) || !get_a_halo(world)) {
      throw std::logic_error("a program without races saw a wrong value");
    }
  });
}
