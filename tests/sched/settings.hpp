#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace plenum::test {

/// A number from the environment, for runs longer than the quick suite's.
inline std::uint64_t setting(const char* name, std::uint64_t fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::stoull(value) : fallback;
}

}  // namespace plenum::test
