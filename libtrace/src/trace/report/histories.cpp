#include "trace/report/histories.hpp"

#include <fmt/format.h>

#include <array>

#include "trace/output/text.hpp"

namespace plenum::trace {

void Histories::Tally::add(Kind kind, Reach reach, std::uint64_t count, std::int64_t duration_ns) {
  waited_ns += duration_ns;
  if (!is_access(kind)) return;
  // Products, since a branch on the kind or the reach would often be mispredicted.
  reads += count * static_cast<std::uint64_t>(is_read(kind));
  writes += count * static_cast<std::uint64_t>(!is_read(kind));
  remote += count * static_cast<std::uint64_t>(reach != Reach::local);
}

void Histories::Tally::add(const Tally& other) {
  reads += other.reads;
  writes += other.writes;
  remote += other.remote;
  waited_ns += other.waited_ns;
}

void Histories::Tally::write(JsonWriter& json) const {
  write_brief(json.value(reads).value(writes).value(remote), to_seconds(waited_ns));
}

Histories::Histories(const PageLayout& layout)
    : layout_(layout),
      bins_(TimeBins::at_most(320, 0, layout.summary.end_ns)),
      bands_(std::max<std::size_t>(layout.bands.size(), 1)),
      places_((layout.charted.size() + 1) * bands_),
      cells_(bins_.size() * places_),
      slicings_(layout.charted.size() + 1),
      changes_(places_ * 2 * (slices + 1)) {
  for (std::size_t lane = 0; lane < layout.charted.size(); ++lane) {
    const ObjectInfo& array = layout.summary.objects[layout.charted[lane]];
    auto row_bytes = static_cast<double>(array.element_bytes);
    for (std::size_t d = 1; d < array.shape.size(); ++d) row_bytes *= static_cast<double>(array.shape[d]);
    if (array.shape.empty() || array.shape[0] == 0 || row_bytes == 0) continue;
    const std::uint64_t each = (array.shape[0] - 1) / slices + 1;
    slicings_[lane] = {array.shape[0], each, 1 / (row_bytes * static_cast<double>(each))};
  }
}

void Histories::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (!concerns_object(kind)) continue;
    const std::size_t lane = layout_.lane_of[table.object[i]];
    const std::size_t place = lane * bands_ + layout_.bands.of(layout_.slots.of(table.rank[i]));
    cells_[bins_.of(table.time_ns[i]) * places_ + place].add(kind, table.reach[i], table.count[i],
                                                             table.duration_ns[i]);
    if (slicings_[lane].length > 0 && table.span[i] > 0) add_footprint(table, i, lane, place);
  }
}

void Histories::add_footprint(const EventTable& table, std::size_t i, std::size_t lane, std::size_t place) {
  constexpr std::uint64_t largest_offset = (std::uint64_t{1} << 62U) - 1;
  const auto slice_of = [&](std::uint64_t byte) {
    const double position =
        (static_cast<double>(static_cast<std::int64_t>(byte & largest_offset)) + 0.5) * slicings_[lane].per_byte;
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(position), 0, slices - 1);
  };
  const std::int64_t run = std::int64_t{table.stride[i]} * (std::int64_t{table.count[i]} - 1);
  const std::int64_t first = slice_of(table.offset[i] + std::min<std::int64_t>(run, 0));
  const std::int64_t last =
      std::max(first, slice_of(table.offset[i] + std::max<std::int64_t>(run, 0) + table.span[i] - 1));
  const std::int64_t times = run == 0 ? table.count[i] : std::max<std::int64_t>(table.count[i] / (last - first + 1), 1);
  std::int64_t* changes = &changes_[(2 * place + static_cast<std::size_t>(!is_read(table.kind[i]))) * (slices + 1)];
  changes[first] += times;
  changes[last + 1] -= times;
}

void Histories::write(JsonWriter& json, std::vector<std::string>& aggregated) const {
  write_cells(json, aggregated);
  write_footprints(json, aggregated);
  write_heat(json);
}

void Histories::write_cells(JsonWriter& json, std::vector<std::string>& aggregated) const {
  constexpr std::size_t most_cells = 30'000;
  const auto each_cell = [&](std::size_t merged, const auto& visit) {
    for (std::size_t bin = 0; bin < bins_.size(); bin += merged) {
      for (std::size_t place = 0; place < places_; ++place) {
        Tally tally;
        for (std::size_t b = bin; b < std::min(bin + merged, bins_.size()); ++b) tally.add(cells_[b * places_ + place]);
        if (!tally.empty()) visit(place, bin / merged, tally);
      }
    }
  };
  std::size_t merged = 1;
  for (;; merged *= 2) {
    std::size_t cells = 0;
    each_cell(merged, [&](auto&&...) { ++cells; });
    if (cells <= most_cells) break;
  }
  json.key("cells").begin_array();
  each_cell(merged, [&](std::size_t place, std::size_t bin, const Tally& tally) {
    tally.write(json.begin_array().value(place / bands_).value(place % bands_).value(bin));
    json.end_array();
  });
  const double seconds = to_seconds(bins_.width_ns()) * static_cast<double>(merged);
  json.end_array().new_line().field("cell_seconds", seconds);
  aggregated.push_back(fmt::format("The histories add up intervals of {}; plenum-trace history lists each access.",
                                   format_seconds(seconds)));
}

void Histories::write_footprints(JsonWriter& json, std::vector<std::string>& aggregated) const {
  constexpr std::size_t most_runs = 20'000;
  // Visits each run of slices that were touched equally often, after merging neighbours into their busiest.
  const auto each_run = [&](std::size_t merged, const auto& visit) {
    for (std::size_t row = 0; row < 2 * places_; ++row) {
      std::array<std::int64_t, slices + 1> times{};
      std::int64_t level = 0;
      for (std::size_t slice = 0; slice < slices; ++slice) {
        level += changes_[row * (slices + 1) + slice];
        times[slice / merged] = std::max(times[slice / merged], level);
      }
      for (std::size_t first = 0, end = 1; end <= slices / merged; ++end) {
        if (times[end] == times[first]) continue;
        if (times[first] > 0) visit(row, first * merged, end * merged, times[first]);
        first = end;
      }
    }
  };
  std::size_t merged = 1;
  for (;; merged *= 2) {
    std::size_t runs = 0;
    each_run(merged, [&](auto&&...) { ++runs; });
    if (runs <= most_runs) break;
  }
  json.key("footprints").begin_array();
  each_run(merged, [&](std::size_t row, std::size_t first, std::size_t end, std::int64_t times) {
    const Slicing& slicing = slicings_[row / 2 / bands_];
    json.begin_array().value(row / 2 / bands_).value(row / 2 % bands_).value(row % 2);
    json.value(std::min(first * slicing.each, slicing.length))
        .value(std::min(end * slicing.each, slicing.length))
        .value(times)
        .end_array();
  });
  json.end_array().new_line();
  aggregated.push_back(
      fmt::format("Positions are shown along an array's first dimension, in at most {} slices.", slices / merged));
}

void Histories::write_heat(JsonWriter& json) const {
  std::vector<Tally> heat(places_);
  for (const Total& total : layout_.summary.totals) {
    if (!concerns_object(total.kind)) continue;
    heat[layout_.lane_of[total.object] * bands_ + layout_.bands.of(layout_.slots.of(total.rank))].add(
        total.kind, total.reach, total.count, total.duration_ns);
  }
  json.key("heat").begin_array();
  for (std::size_t place = 0; place < places_; ++place) {
    if (heat[place].empty()) continue;
    heat[place].write(json.begin_array().value(place / bands_).value(place % bands_));
    json.end_array();
  }
  json.end_array().new_line();
}

}  // namespace plenum::trace
