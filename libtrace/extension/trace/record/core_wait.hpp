#pragma once

#include <cstdint>

namespace plenum::trace {

/// Measures how long the thread that made it is ready to run without a core.
class CoreWait {
 public:
  CoreWait();

  /// Any thread may ask. Zero where the kernel does not say, and once the thread has ended.
  std::int64_t so_far_ns() const;

 private:
  long thread_;
  std::int64_t start_ns_ = 0;
};

}  // namespace plenum::trace
