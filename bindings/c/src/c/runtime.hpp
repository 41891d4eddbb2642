#pragma once

#include "c/handles.hpp"
#include "c/task.hpp"

#include <plenum/dsm/runtime.hpp>

namespace plenum::c {

struct OpenRuntime {
  std::unique_ptr<Runtime> owned;  ///< null under plenum_run
  Runtime* runtime = nullptr;
  TaskDoor door;
};

inline OpenRuntime& runtime_at(std::uint64_t id) { return object_at<OpenRuntime>(id, Kind::runtime); }

}  // namespace plenum::c
