#pragma once

#include <cstdint>
#include <string>

namespace plenum::trace {

/// Arrays of each layout with their halos, a contested `line` of 64 elements, regions with counters and a late MPI
/// sender. With `others` busier arrays beside them the job has one domain, so that nothing waits for `line`.
void write_arrays_scene(const std::string& directory, int ranks, std::uint64_t others);

/// Two runs of a pool with about `chunks` chunks, in which workers join, fail, copy tasks and are lost.
void write_workers_scene(const std::string& directory, int ranks, std::uint64_t chunks);

}  // namespace plenum::trace
