#pragma once

#include <cstdint>

namespace primes {

/// The arguments of the job "primes". Task i counts the primes in the i-th segment below `limit`, adds them to the
/// shared array "total", and returns its worker's name.
struct Sieve {
  static constexpr std::uint64_t segment = 4'000'000;
  std::uint64_t limit = 0;

  std::uint64_t tasks() const { return (limit + segment - 1) / segment; }
};

}  // namespace primes
