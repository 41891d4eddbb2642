#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace plenum::test {

/// A player is a thread of a rank.
inline constexpr int most_players = 6;

/// For each player, the last of its epochs that happened before now.
struct VectorClock {
  std::array<std::uint32_t, most_players> epochs{};

  void join(const VectorClock& other) {
    for (int player = 0; player < most_players; ++player)
      epochs[player] = std::max(epochs[player], other.epochs[player]);
  }
  bool covers(const VectorClock& other) const { return std::ranges::equal(epochs, other.epochs, std::greater_equal()); }
};

/// An array as one shared-memory machine would hold it, with enough history to tell whether an access would race.
/// A program that makes only the accesses which it allows is free of races, whatever order they come in.
class PlainMemory {
 public:
  using Value = std::uint16_t;
  using Offsets = std::vector<std::size_t>;
  enum Access : std::uint8_t { read, write, accumulate };

  explicit PlainMemory(std::size_t size) : cells_(size) {}

  Value& operator[](std::size_t offset) { return cells_[offset].value; }

  bool allows(Access access, const Offsets& offsets, const VectorClock& clock) const {
    return std::ranges::all_of(offsets, [&](std::size_t offset) {
      const auto ordered = [&](Access earlier) { return clock.covers(cells_[offset].last[earlier]); };
      return ordered(write) && (access == read || ordered(read)) && (access == accumulate || ordered(accumulate));
    });
  }

  void note(Access access, const Offsets& offsets, int player, const VectorClock& clock) {
    for (const std::size_t offset : offsets) cells_[offset].last[access].epochs[player] = clock.epochs[player];
  }

  /// Whether an element's value comes from another player.
  bool is_foreign(std::size_t offset, int player) const {
    return cells_[offset].writer >= 0 && cells_[offset].writer != player;
  }
  void set(std::size_t offset, Value value, int player) {
    cells_[offset].value = value;
    cells_[offset].writer = player;
  }

 private:
  struct Cell {
    Value value = 0;
    int writer = -1;
    std::array<VectorClock, 3> last{};
  };
  std::vector<Cell> cells_;
};

}  // namespace plenum::test
