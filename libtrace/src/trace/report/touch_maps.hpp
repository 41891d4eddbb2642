#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/even_split.hpp"
#include "trace/model/event_table.hpp"
#include "trace/report/layout.hpp"

namespace plenum::trace {

/// The boxes of one array of two to four dimensions that each rank read and wrote. Each distinct box is kept while
/// there is room. After that, those whose corners lie in the same cells of a grid become one that bounds them.
class TouchMap {
 public:
  /// `room` must allow two boxes for each band.
  TouchMap(const ObjectInfo& array, std::size_t room);

  void add(const EventTable& table, std::size_t row, std::size_t band);
  /// Writes a list of [band, whether it writes, accesses, whether they touched all of it, begin and end in each
  /// dimension].
  void write(JsonWriter& json) const;
  bool merged() const { return merged_; }

 private:
  using Indices = std::array<std::uint64_t, 4>;

  struct Key {
    std::uint64_t party = 0;  // twice the band, and one more for writes
    Indices first{};
    Indices last{};
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept;
  };
  struct Box {
    Key corners{};
    std::uint64_t count = 0;
    bool whole = true;
    std::uint64_t each = 0;  // the count of each piece that was joined into it, if it is whole
  };

  Indices indices_of(std::uint64_t byte) const;
  void insert(const Box& box);
  void coarsen();
  std::vector<Box> joined() const;

  std::size_t dimensions_;
  std::size_t room_;
  Indices shape_{};
  Indices pitches_{};  // in bytes
  std::array<Divisor, 4> by_pitch_;
  std::array<unsigned, 4> shifts_{};  // from an index to its cell
  bool merged_ = false;
  std::unordered_map<Key, Box, Hash> boxes_;  // by the cells of their corners
};

/// A TouchMap for each charted array that has more than one dimension.
class TouchMaps {
 public:
  explicit TouchMaps(const PageLayout& layout);

  void add(const EventTable& table);
  /// Writes `maps`, by lane, and says in `aggregated` what it has merged.
  void write(JsonWriter& json, std::vector<std::string>& aggregated) const;

 private:
  const PageLayout& layout_;
  std::vector<std::optional<TouchMap>> maps_;  // by lane
};

}  // namespace plenum::trace
