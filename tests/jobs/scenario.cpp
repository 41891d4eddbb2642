// Jobs that go wrong, or wait to be killed, for tests that watch from outside. The argument names one.
#include <unistd.h>

#include <iostream>
#include <map>
#include <plenum/dsm.hpp>
#include <stdexcept>
#include <string>

namespace {

bool is_last(const plenum::Group& world) { return world.rank() == world.size() - 1; }

void index_out_of_bounds(const plenum::Group& world) {
  const auto grid = world.array<double, 2>("grid", {10, 20});
  if (is_last(world)) grid.put({3, 777}, 1.0);
  world.barrier();
}

void shapes_disagree(const plenum::Group& world) { world.array<double>("ragged", is_last(world) ? 1234 : 1000); }

void larger_than_memory(const plenum::Group& world) { world.array<double>("vast", std::size_t{1} << 40U); }

void exception_during_barrier(const plenum::Group& world) {
  if (is_last(world)) throw std::runtime_error("the mesh is inside out");
  world.barrier();
}

void exception_during_mpi_call(const plenum::Group& world) {
  MPI_Comm comm = world.comm();
  if (is_last(world)) throw std::runtime_error("the mesh is inside out");
  MPI_Barrier(comm);
}

void hold_an_array(const plenum::Group& world) {
  const auto held = world.array<int>("held", 1 << 20);
  held.fill(held.local_range(), 1);
  world.barrier();
  if (world.leads()) std::cout << "holding" << std::endl;
  pause();
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const plenum::Group&)> scenarios{
      {"index_out_of_bounds", index_out_of_bounds},
      {"shapes_disagree", shapes_disagree},
      {"larger_than_memory", larger_than_memory},
      {"exception_during_barrier", exception_during_barrier},
      {"exception_during_mpi_call", exception_during_mpi_call},
      {"hold_an_array", hold_an_array},
  };
  const auto scenario = scenarios.at(argc == 2 ? argv[1] : "");
  return plenum::run(argc, argv, [&](plenum::Runtime& runtime) { scenario(runtime.world()); });
}
