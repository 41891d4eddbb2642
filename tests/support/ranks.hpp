#pragma once

#include <mpi.h>

#include <cstdlib>
#include <plenum/dsm.hpp>
#include <string>

namespace plenum::test {

/// The options of the layout that this test runs in. A Runtime sets ranks aside only if its own string asks for that.
inline std::string layout_options() {
  const char* options = std::getenv("PLENUM_OPTIONS");
  return options != nullptr ? options : "";
}

/// Opens a runtime in the test's layout, with further `options`, and calls body(runtime) on the compute ranks.
template <class Body>
void on_compute_ranks(const Body& body, const std::string& options = {}) {
  Runtime runtime(MPI_COMM_WORLD, layout_options() + " " + options);
  if (runtime.computes()) body(runtime);
}

}  // namespace plenum::test
