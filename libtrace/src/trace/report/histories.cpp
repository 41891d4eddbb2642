#include "trace/report/histories.hpp"

#include <fmt/format.h>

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
      cells_(bins_.size() * places_) {}

void Histories::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const Kind kind = table.kind[i];
    if (!concerns_object(kind)) continue;
    const std::size_t lane = layout_.lane_of[table.object[i]];
    const std::size_t place = lane * bands_ + layout_.bands.of(layout_.slots.of(table.rank[i]));
    cells_[bins_.of(table.time_ns[i]) * places_ + place].add(kind, table.reach[i], table.count[i],
                                                             table.duration_ns[i]);
  }
}

void Histories::write(JsonWriter& json, std::vector<std::string>& aggregated) const {
  write_cells(json, aggregated);
  write_heat(json);
}

void Histories::write_cells(JsonWriter& json, std::vector<std::string>& aggregated) const {
  constexpr std::size_t most_cells = 25'000;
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
