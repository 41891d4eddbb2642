#pragma once

#include <sys/stat.h>

#include <cstdint>

namespace plenum::inline base {

/// A process id means something only to the processes of its node for which this is the same.
inline std::uint64_t pid_namespace() {
  struct stat status {};
  return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

}  // namespace plenum::inline base
