// A plugin with one named job.

#include "job.hpp"

#include <plenum/sched/late_workers.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace primes {
namespace {

/// The primes from `begin` up to `end`.
std::vector<std::uint64_t> sieve(std::uint64_t begin, std::uint64_t end) {
  std::vector<std::uint64_t> found;
  begin = std::max<std::uint64_t>(begin, 2);
  if (end <= begin) return found;
  std::vector<char> composite(end - begin);
  for (const std::uint64_t p : sieve(2, static_cast<std::uint64_t>(std::sqrt(end - 1)) + 1)) {
    for (std::uint64_t n = std::max(p, (begin + p - 1) / p) * p; n < end; n += p) composite[n - begin] = 1;
  }
  for (std::uint64_t n = begin; n < end; ++n) {
    if (composite[n - begin] == 0) found.push_back(n);
  }
  return found;
}

const bool registered = plenum::register_job<Sieve>("primes", [](const plenum::JobContext& context, Sieve job) {
  return [job, total = context.open_array<std::uint64_t>("total"), name = context.worker()](std::size_t i) {
    total.accumulate(0, sieve(i * Sieve::segment, std::min(job.limit, (i + 1) * Sieve::segment)).size());
    return name;
  };
});

}  // namespace
}  // namespace primes
