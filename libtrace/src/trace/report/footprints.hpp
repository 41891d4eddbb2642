#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/even_split.hpp"
#include "trace/model/event_table.hpp"
#include "trace/report/layout.hpp"

namespace plenum::trace {

/// Which rows of each charted array each rank read and wrote. They are counted in slices, but each slice keeps the
/// first and last row that was touched in it, so a halo has its true rows.
class Footprints {
 public:
  explicit Footprints(const PageLayout& layout);

  void add(const EventTable& table);
  /// Writes `footprints` and `slice_rows`, and says in `aggregated` what it has merged.
  void write(JsonWriter& json, std::vector<std::string>& aggregated) const;

 private:
  static constexpr std::size_t slices = 128;

  // How an array's first dimension is cut into slices.
  struct Slicing {
    std::uint64_t length = 0;
    std::uint64_t each = 1;
    Divisor by_row_bytes{};
    Divisor by_each{};
  };

  // Of the accesses that begin or end in it.
  struct Slice {
    std::uint64_t begun = 0;
    std::uint64_t ended = 0;
    std::uint64_t first_row = ~std::uint64_t{0};
    std::uint64_t last_row = 0;
  };

  // Rows whose slices were touched equally often.
  struct Run {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t times = 0;
  };

  /// After merging each `merged` neighbouring slices into their busiest.
  std::vector<Run> runs_of(std::size_t strip, std::size_t merged) const;

  const PageLayout& layout_;
  std::size_t bands_;
  std::vector<Slicing> slicings_;           // by lane
  std::vector<std::vector<Slice>> strips_;  // by lane, band and direction; empty until touched
};

}  // namespace plenum::trace
