#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace plenum::test {

/// A rank's own account of its recent progress, in a file that outlives it.
struct Ledger {
  using Clock = std::chrono::steady_clock;
  struct Entry {
    Clock::time_point time;
    std::uint64_t reads;
  };

  std::array<Entry, 8192> entries;
  std::atomic<std::uint64_t> count;

  void note(std::uint64_t reads) {
    entries[count % entries.size()] = {Clock::now(), reads};
    ++count;
  }

  /// How many reads are known to have been done by then.
  std::uint64_t reads_by(Clock::time_point time) const {
    for (std::uint64_t i = count; i > 0 && count - i + 1 < entries.size(); --i) {
      if (const Entry& entry = entries[(i - 1) % entries.size()]; entry.time <= time) return entry.reads;
    }
    return 0;
  }
};

using Ledgers = std::array<Ledger, 4>;

}  // namespace plenum::test
