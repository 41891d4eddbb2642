#pragma once

#include <atomic>
#include <cstdint>

namespace plenum::dsm {

/// What a launch does with the state that it finds.
enum class Resume : std::uint8_t { automatic, force, never };

/// What a domain's processes share about the job's saved state.
struct Saving {
  /// Counts requests to save at once, and those that have been met.
  std::atomic<std::uint64_t> asked, answered;
  /// The program has a Checkpoint, and it should take a snapshot at its next offer.
  std::atomic<bool> has_checkpoint, wants_snapshot;
  /// The step of the last snapshot that was begun, and of the last whose part here is safe or has failed.
  std::atomic<std::uint64_t> begun, settled;
  /// The bytes that have gone into the journal since then, and that a snapshot would replace.
  std::atomic<std::uint64_t> replaceable;
};

}  // namespace plenum::dsm
