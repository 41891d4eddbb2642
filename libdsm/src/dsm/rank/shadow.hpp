#pragma once

#include "dsm/array/geometry.hpp"
#include "dsm/rank/held_index.hpp"

#include <unordered_map>
#include <vector>

namespace plenum::dsm {

/// The elements of one array that the running task has written, so that it can read them back. It is built from the
/// held writes only when the task does read.
class Shadow {
 public:
  using ReadRun = detail::FunctionRef<void(Run, std::byte* out)>;

  Shadow(ObjectId object, const detail::Type& type)
      : object_(object), type_(type), width_(std::clamp<std::uint64_t>(4096 / type.size, 1, 64)) {}

  /// Takes in the writes held since the last call. `read_shared` gives the values that accumulates start from.
  void catch_up(const HeldWrites&, HeldIndex&, ReadRun read_shared);
  /// Replaces those of a run's values that the task has written.
  void overlay(Run, std::byte* values) const;

 private:
  struct Tile {
    std::uint64_t written = 0;  // a bit for each element
    std::vector<std::byte> values;
  };

  ObjectId object_;
  detail::Type type_;
  std::uint64_t width_;
  std::uint64_t serial_ = 0;
  std::size_t replayed_ = 0;  // of the task's ops on this array
  std::unordered_map<std::uint64_t, Tile> tiles_;
};

}  // namespace plenum::dsm
