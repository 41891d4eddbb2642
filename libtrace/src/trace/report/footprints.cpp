#include "trace/report/footprints.hpp"

#include <fmt/format.h>

namespace plenum::trace {

Footprints::Footprints(const PageLayout& layout)
    : layout_(layout),
      bands_(std::max<std::size_t>(layout.bands.size(), 1)),
      slicings_(layout.charted.size() + 1),
      strips_(layout.charted.size() * bands_ * 2) {
  for (std::size_t lane = 0; lane < layout.charted.size(); ++lane) {
    const ObjectInfo& array = layout.summary.objects[layout.charted[lane]];
    if (!has_positions(array)) continue;
    std::uint64_t row_bytes = array.element_bytes;
    for (std::size_t d = 1; d < array.shape.size(); ++d) row_bytes *= array.shape[d];
    const std::uint64_t each = divide_up(array.shape[0], slices);
    slicings_[lane] = {array.shape[0], each, Divisor(row_bytes), Divisor(each)};
  }
}

void Footprints::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (!is_access(table.kind[i]) || table.span[i] == 0) continue;
    const std::size_t lane = layout_.lane_of[table.object[i]];
    const Slicing& slicing = slicings_[lane];
    if (slicing.length == 0) continue;
    const auto [low, run] = stride_of(table, i);
    const std::uint64_t first_row = std::min(low / slicing.by_row_bytes, slicing.length - 1);
    const std::uint64_t last_row =
        std::clamp((low + run + table.span[i] - 1) / slicing.by_row_bytes, first_row, slicing.length - 1);
    const std::uint64_t first = first_row / slicing.by_each;
    const std::uint64_t last = last_row / slicing.by_each;
    const std::uint64_t times =
        run == 0 ? table.count[i] : std::max<std::uint64_t>(table.count[i] / (last - first + 1), 1);
    const std::size_t place = lane * bands_ + layout_.bands.of(layout_.slots.of(table.rank[i]));
    std::vector<Slice>& strip = strips_[2 * place + static_cast<std::size_t>(!is_read(table.kind[i]))];
    if (strip.empty()) strip.resize(slices);
    strip[first].begun += times;
    strip[first].first_row = std::min(strip[first].first_row, first_row);
    strip[last].ended += times;
    strip[last].last_row = std::max(strip[last].last_row, last_row);
  }
}

std::vector<Footprints::Run> Footprints::runs_of(std::size_t strip, std::size_t merged) const {
  const std::uint64_t each = slicings_[strip / 2 / bands_].each;
  std::vector<Run> runs;
  std::uint64_t open = 0;  // accesses that go on into the next slice
  for (std::size_t group = 0; group < strips_[strip].size(); group += merged) {
    Run run;
    for (std::size_t index = group; index < group + merged; ++index) {
      const Slice& slice = strips_[strip][index];
      const std::uint64_t times = open + slice.begun;
      if (times == 0) continue;
      if (run.times == 0) run.begin = open > 0 ? index * each : slice.first_row;
      open = times - slice.ended;
      run.end = open > 0 ? (index + 1) * each : slice.last_row + 1;
      run.times = std::max(run.times, times);
    }
    if (!runs.empty() && runs.back().times == run.times && runs.back().end == run.begin) {
      runs.back().end = run.end;
    } else if (run.times > 0) {
      runs.push_back(run);
    }
  }
  return runs;
}

void Footprints::write(JsonWriter& json, std::vector<std::string>& aggregated) const {
  constexpr std::size_t most_runs = 16'000;
  std::size_t merged = 1;
  for (;; merged *= 2) {
    std::size_t runs = 0;
    for (std::size_t strip = 0; strip < strips_.size(); ++strip) runs += runs_of(strip, merged).size();
    if (runs <= most_runs) break;
  }
  json.key("footprints").begin_array();
  for (std::size_t strip = 0; strip < strips_.size(); ++strip) {
    for (const Run& run : runs_of(strip, merged)) {
      json.begin_array().value(strip / 2 / bands_).value(strip / 2 % bands_).value(strip % 2);
      json.value(run.begin).value(run.end).value(run.times).end_array();
    }
  }
  json.end_array().key("slice_rows").begin_array();
  for (const Slicing& slicing : slicings_) json.value(slicing.each * merged);
  json.end_array().new_line();
  aggregated.push_back(fmt::format(
      "Along an array's length, accesses are counted in at most {} slices. A bar runs from the first row touched in a "
      "slice to the last.",
      slices / merged));
}

}  // namespace plenum::trace
