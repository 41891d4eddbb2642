#pragma once

// The tasks that every contender runs, and how it reports.

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <string_view>

namespace plenum::bench {

/// Steps of spin() that take about 10 µs on a 3 GHz core.
inline constexpr std::uint64_t short_task_steps = 7500;
inline constexpr std::uint64_t short_tasks = 50'000;

/// A fixed amount of work, which the compiler can neither drop nor shorten.
inline void spin(std::uint64_t task, std::uint64_t steps) {
  for (std::uint64_t step = 0; step < steps; ++step) {
    task = task * 6364136223846793005 + 1442695040888963407;
    asm volatile("" : "+r"(task));
  }
  asm volatile("" : : "r"(task));
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Prints the time for each task, as scripts/bench reads it.
inline void print_time(std::string_view name, std::string_view who, double seconds, std::uint64_t tasks) {
  fmt::print(R"({{"case": "{}", "layout": "two workers", "who": "{}", "ns": {:.3f}}})"
             "\n",
             name, who, seconds * 1e9 / static_cast<double>(tasks));
  std::fflush(stdout);
}

}  // namespace plenum::bench
