#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"

namespace plenum::trace {

/// The names in a list such as "cycles+page-faults", spelt as `perf` does. An unknown one is a UsageError.
std::vector<std::string> parse_counters(std::string_view text);

/// The kernel's counters for the thread that makes this.
class Counters {
 public:
  /// How far a counter has got. It runs for only a part of the time if the processor has too few.
  struct Reading {
    std::uint64_t value = 0, enabled_ns = 0, running_ns = 0;

    /// Scaled up to the whole time.
    std::uint64_t since(const Reading& earlier) const;
  };
  struct Missing {
    std::string name, reason;
  };

  explicit Counters(const std::vector<std::string>& names);

  /// Those that could be had, and the others.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Missing>& missing() const { return missing_; }

  std::vector<Reading> read() const;

 private:
  std::vector<std::string> names_;
  std::vector<Descriptor> files_;
  std::vector<Missing> missing_;
};

}  // namespace plenum::trace
