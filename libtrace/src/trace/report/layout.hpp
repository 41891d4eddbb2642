#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "trace/output/json_writer.hpp"
#include "trace/views/access_series.hpp"

namespace plenum::trace {

/// Deals a run of slots to at most 64 lanes of a chart, neighbours together.
class Bands {
 public:
  Bands(const RankSlots& slots, std::size_t first, std::size_t end);

  std::size_t size() const { return labels_.size(); }
  std::size_t ranks_each() const { return ranks_each_; }
  /// A slot outside the run counts for the last lane.
  std::size_t of(std::size_t slot) const { return band_of_[slot]; }
  const std::vector<std::string>& labels() const { return labels_; }

 private:
  std::size_t ranks_each_;
  std::vector<std::uint8_t> band_of_;
  std::vector<std::string> labels_;
};

/// Which objects and ranks get a lane of their own, which keeps the page's size independent of the trace's.
struct PageLayout {
  struct Totals {
    AccessCounts accesses;
    std::int64_t waited_ns = 0;
  };

  explicit PageLayout(const Summary& summary);

  /// Makes room for these objects in the charts, and says whether that has changed the lanes.
  bool chart(const std::vector<std::uint32_t>& wanted);

  /// The lanes for objects: the charted ones, and then one for all the rest, if any.
  std::size_t object_lanes() const { return charted.size() + (shared.size() > charted.size() ? 1 : 0); }

  const Summary& summary;
  RankSlots slots;
  Bands bands;                         // of compute ranks
  std::vector<Totals> totals;          // by object
  std::vector<std::uint32_t> shared;   // arrays, variables and mutexes, the most accessed first
  std::vector<std::uint32_t> charted;  // those most accessed or waited for
  std::vector<std::uint8_t> lane_of;   // by object; charted.size() if it is not charted
};

/// Whether the page counts the event's duration as a wait for its object.
constexpr bool concerns_object(Kind kind) { return is_access(kind) || kind == Kind::lock_wait; }

/// Whether it is an array with elements, all of whose bytes can be numbered.
bool has_positions(const ObjectInfo& object);

/// The lowest offset among the accesses that a row stands for, and the distance from there to the highest.
inline std::pair<std::uint64_t, std::uint64_t> stride_of(const EventTable& table, std::size_t row) {
  const std::uint64_t run = std::abs(std::int64_t{table.stride[row]}) * (std::max(table.count[row], 1U) - 1);
  return {table.offset[row] - (table.stride[row] < 0 ? std::min(run, table.offset[row]) : 0), run};
}

/// Writes seconds with four significant digits, which is all that a chart shows.
void write_brief(JsonWriter& json, double number);

}  // namespace plenum::trace
