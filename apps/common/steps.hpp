#pragma once

#include <plenum/dsm.hpp>

#include <cstdint>
#include <utility>

namespace plenum::app {

/// Takes a solver that swaps two grids up to step `last`, from the step that `count` has, or else from the job's newest
/// snapshot. It calls start(done) first, and after(done) after each step. Returns the step that it began at.
template <class Solver, class Start, class After>
std::uint64_t take_steps(const Group& world, Solver& solver, const Variable<std::uint64_t>& count, std::uint64_t last,
                         Start start, After after) {
  Checkpoint checkpoint(world, {{"grid", solver.grid()}, {"iteration", count}});
  const std::uint64_t first = count.load();
  start(first);
  for (std::uint64_t done = first + 1; done <= last; ++done) {
    solver.step();
    after(done);
    if ((done - first) % 2 != 0) continue;  // the Checkpoint's grid has the values of the step before
    if (world.leads()) count.store(done);
    checkpoint.offer();
  }
  return first;
}

}  // namespace plenum::app
