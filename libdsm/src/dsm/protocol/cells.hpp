#pragma once

// The words in a domain's memory through which its ranks and its server agree without messages.
// Fresh memory is zero, and that is each cell's first state.

#include "base/even_split.hpp"
#include "dsm/common/job.hpp"
#include "dsm/common/saving.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace plenum::dsm {

/// The state of the job, as one domain's server knows it.
struct alignas(64) Board {
  /// Some write or invalidation from this domain may still be unacknowledged.
  std::atomic<bool> unsettled;
  /// The job cannot go on, for `reason`: no call should wait any more.
  alignas(64) std::atomic<bool> doomed;
  /// The server has stopped: every rank has left, or a server is lost.
  std::atomic<bool> stopped;
  /// The status that the job's failures call for: 0, 1, or 2 for bad usage.
  std::atomic<int> status;
  std::atomic<bool> any_lost;
  /// The job has failed because no one made up for a lost rank's work.
  std::atomic<bool> unmet_loss;
  /// The bytes of the domain's memory that its homes leave.
  std::atomic<std::uint64_t> spare_memory;
  /// The most zones (array/elements.hpp) of an array. It is set before there is one.
  std::uint32_t zones;
  std::array<char, 1024> reason;
  std::atomic<bool> misfits_lock;  ///< for Elements::add_as
  Saving saving;

  void doom(std::string_view why) {
    if (doomed) return;
    why.copy(reason.data(), reason.size() - 1);
    doomed = true;
  }
};

/// Copies take at most half of the memory that homes leave, since the program needs some too.
constexpr std::uint64_t cache_limit(std::uint64_t cache, std::uint64_t spare_memory) {
  return cache < spare_memory / 2 ? cache : spare_memory / 2;
}

/// One for each block of an array that spans domains. At the block's home it lists the domains with a copy
/// (sharers.hpp), and is 0 if there are none. Elsewhere it describes the copy, with these fields.
using BlockWord = std::atomic<std::uint64_t>;
namespace copy_word {
inline constexpr std::uint64_t pins = (1ULL << 24) - 1;  ///< a pinned copy is not evicted
/// What reading the block at its home has cost since it was last fetched. A copy costs `price`.
inline constexpr std::uint64_t rent = 63ULL << 24;
inline constexpr std::uint64_t rent_step = 1ULL << 24, price = 32 * rent_step;
inline constexpr std::uint64_t referenced = 1ULL << 30;  ///< read since the server last looked
inline constexpr std::uint64_t resident = 1ULL << 31;    ///< its pages are charged to the cache
inline constexpr std::uint64_t valid = 1ULL << 32;
inline constexpr std::uint64_t version_step = 1ULL << 33;  ///< the high half changes whenever the copy does
}  // namespace copy_word

/// These follow an array's block words.
struct ArrayWords {
  /// Counts the changes after which a rank must look at a copy's word again before it loads from the copy.
  std::atomic<std::uint64_t> changes;
  std::atomic<bool> was_shared;  ///< some home block has had a sharer
  std::atomic<bool> is_watched;  ///< another domain keeps a face of this domain's blocks
};

/// The head of a face: a slab of another domain's elements, which follow it with no gaps.
struct alignas(64) FaceCell {
  std::atomic<bool> valid;
  std::atomic<bool> referenced;  ///< read since it last came

  std::byte* values() { return reinterpret_cast<std::byte*>(this + 1); }
};

struct alignas(64) VariableCell {
  /// A direct variable's value. For any other, the version that this domain may read from memory, or 0.
  std::atomic<std::uint64_t> word;
  std::atomic<std::uint32_t> sleepers;  ///< ranks that wait for a direct variable to change
  std::atomic<bool> watched;            ///< so does the server, for an outsider
};

/// A word, followed by a count for each local rank of its threads that hold the mutex shared. A reader counts itself
/// and then looks at the word; a writer takes the word and then looks at the counts. Either backs off if it sees the
/// other.
class MutexCell {
 public:
  static constexpr std::uint64_t owner = (1ULL << 32) - 1;  ///< the exclusive holder's local number + 1
  static constexpr std::uint64_t no_writers = 1ULL << 32;   ///< they must ask the server
  static constexpr std::uint64_t no_readers = 1ULL << 33;
  static constexpr std::uint64_t watched = 1ULL << 34;  ///< the server must hear of each unlock
  static constexpr std::uint64_t away = 1ULL << 35;     ///< another domain is involved, so spinning is useless

  static std::size_t bytes(int local_ranks) { return sizeof(Head) + local_ranks * sizeof(Count); }
  MutexCell(std::byte* memory, int local_ranks)
      : head_(reinterpret_cast<Head*>(memory)), readers_(reinterpret_cast<Count*>(head_ + 1), local_ranks) {}

  std::atomic<std::uint64_t>& word() const { return head_->word; }
  void add_reader(int local) const {
    if (!head_->ever_shared) head_->ever_shared = true;
    ++readers_[local];
  }
  void remove_reader(int local) const { --readers_[local]; }
  void remove_readers(int local) const { readers_[local] = 0; }
  bool is_reader(int local) const { return readers_[local] != 0; }
  bool has_readers() const {
    return head_->ever_shared && std::ranges::any_of(readers_, [](const Count& count) { return count != 0; });
  }

 private:
  struct Head {
    std::atomic<std::uint64_t> word;
    std::atomic<bool> ever_shared;
  };
  using Count = std::atomic<std::uint32_t>;

  Head* head_;
  std::span<Count> readers_;
};

/// Where a member of a one-domain group announces a collective call. Each has two, for odd and even rounds: no member
/// can be two rounds ahead of another.
struct alignas(64) MeetingSlot {
  static constexpr std::uint8_t spilled = 0xff;  ///< as `size`: the value is too large, so ask the server
  std::atomic<std::uint64_t> round;
  std::uint64_t signature, stamp;
  std::array<std::byte, 32> value;
  std::uint8_t size;
  std::atomic<Departure> departure;  ///< set by the server
};

}  // namespace plenum::dsm
