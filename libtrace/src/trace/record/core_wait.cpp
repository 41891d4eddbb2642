#include "trace/record/core_wait.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace plenum::trace {

CoreWait::CoreWait() : thread_(syscall(SYS_gettid)) { start_ns_ = so_far_ns(); }

std::int64_t CoreWait::so_far_ns() const {
  // The first name also holds where /proc belongs to another PID namespace.
  const std::string thread = thread_ == syscall(SYS_gettid) ? "thread-self" : "self/task/" + std::to_string(thread_);
  std::int64_t running = 0;
  std::int64_t waiting = 0;
  std::ifstream("/proc/" + thread + "/schedstat") >> running >> waiting;
  return std::max<std::int64_t>(waiting - start_ns_, 0);
}

}  // namespace plenum::trace
