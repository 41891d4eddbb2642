#pragma once

#include "experiment.hpp"

#include <functional>

namespace plenum::sim {

using Conclusion = std::function<void(const Measurements&)>;

/// Runs the library's own broker and workers' agendas on SimGrid, which can run only once in a process. `conclude` is
/// called when the run has finished, and must end the process.
void simulate(const Experiment& experiment, const Conclusion& conclude);

}  // namespace plenum::sim
