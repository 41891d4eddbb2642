#pragma once

#include <cstdint>

namespace plenum::test {

/// The arguments of the job "wave", whose task i adds its element of "input" to that of "output" and returns a double.
struct Wave {
  int meeting = 0;                           ///< no worker passes its first task until this many are in one
  int victims = 0;                           ///< late workers that then suffer a fault, soon
  std::uint64_t seed = 0;                    ///< decides the faults
  std::int64_t crashing = -1, hanging = -1;  ///< tasks that do so on late workers
  bool babbles = false;                      ///< a victim's fault is to send nonsense
};

}  // namespace plenum::test
