#pragma once

#include <cstdint>

namespace plenum::bench {

/// The result of the job "nap", whose tasks sleep for its argument in milliseconds: when, on the steady clock.
struct Nap {
  std::int64_t begin_ns, end_ns;
};

}  // namespace plenum::bench
