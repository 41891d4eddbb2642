#pragma once

#include "experiment.hpp"

#include <simgrid/forward.h>

#include <vector>

namespace plenum::sim {

struct Platform {
  simgrid::s4u::Host* broker = nullptr;
  std::vector<simgrid::s4u::Host*> workers;
  std::vector<double> speeds;  ///< of the workers' hosts; 1 is a gigaflop a second
};

/// Loads the experiment's platform file, or else puts each worker on a host of its own behind one switch.
Platform make_platform(simgrid::s4u::Engine& engine, const Experiment& experiment);

}  // namespace plenum::sim
