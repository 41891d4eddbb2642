#include "trace/report/report.hpp"

#include <fmt/format.h>

#include <memory>

#include "trace/diagnose/diagnose.hpp"
#include "trace/output/text.hpp"
#include "trace/report/assets.hpp"
#include "trace/report/edges.hpp"
#include "trace/report/findings.hpp"
#include "trace/report/footprints.hpp"
#include "trace/report/histories.hpp"
#include "trace/report/regions.hpp"
#include "trace/report/task_timeline.hpp"
#include "trace/report/touch_maps.hpp"
#include "trace/views/usage.hpp"

namespace plenum::trace {
namespace {

// The charts that have a lane, or a picture, for each charted object.
struct ObjectCharts {
  static constexpr KindSet kinds = access_kinds | kinds_of(Kind::lock_wait);

  explicit ObjectCharts(const PageLayout& layout) : histories(layout), footprints(layout), maps(layout) {}

  void add(const EventTable& table) {
    histories.add(table);
    footprints.add(table);
    maps.add(table);
  }

  Histories histories;
  Footprints footprints;
  TouchMaps maps;
};

Losses find_losses(Trace& trace, const Selection& selection) {
  Losses losses;
  if (std::ranges::any_of(trace.summary().totals, [](const Total& total) { return total.kind == Kind::chunk_lost; }))
    collect(trace, selection.unfiltered(Losses::kinds, Losses::columns), losses);
  return losses;
}

// Gathers all that the page's script draws, and writes it as one JSON object.
class PageData {
 public:
  PageData(Trace& trace, const ViewRequest& request, const Network& network)
      : summary_(trace.summary()),
        selection_(summary_, request.filters),
        layout_(summary_),
        bins_(TimeBins::at_most(200, 0, summary_.end_ns)),
        accesses_(bins_),
        time_(summary_, selection_, bins_),
        memory_(summary_, selection_, bins_),
        objects_(std::make_unique<ObjectCharts>(layout_)),
        tasks_(layout_, find_losses(trace, selection_)),
        network_(network) {
    diagnose(trace);
    // Only the diagnosis can tell that an object with few accesses needs charts, and then the rows are read again.
    if (layout_.chart(objects_of_findings(diagnosis_))) {
      objects_ = std::make_unique<ObjectCharts>(layout_);
      collect(trace, selection_.unfiltered(ObjectCharts::kinds, column::all), *objects_);
    }
  }

  const Diagnosis& diagnosis() const { return diagnosis_; }

  void write(JsonWriter& json) {
    json.begin_object();
    write_facts(json);
    write_findings(json, layout_, diagnosis_, aggregated_);
    const RunFacts facts(summary_, network_);
    json.field("round_trip_seconds", facts.network().round_trip_seconds);
    json.field("bytes_per_second", facts.network().bytes_per_second);
    write_objects(json, facts);
    write_list(json);
    write_accesses(json);
    objects_->histories.write(json, aggregated_);
    objects_->footprints.write(json, aggregated_);
    objects_->maps.write(json, aggregated_);
    tasks_.write(json, aggregated_);
    write_usage(json);
    write_memory(json);
    write_regions(json, layout_, aggregated_);
    json.list("aggregated", aggregated_).end_object().finish();
  }

 private:
  // Passes every row to the diagnosis and to each chart.
  void diagnose(Trace& trace) {
    Diagnoser diagnoser(summary_, network_);
    const ColumnSet columns = Diagnoser::columns() | TimeUsage::columns(summary_) | MemoryUsage::columns;
    collect(trace, selection_.unfiltered(all_kinds, columns), diagnoser, accesses_, time_, memory_, *objects_, tasks_);
    diagnosis_ = diagnoser.finish();
    const std::vector<std::string> coverage = coverage_notes(summary_);
    diagnosis_.notes.insert(diagnosis_.notes.begin(), coverage.begin(), coverage.end());
  }

  static void write_counts(JsonWriter& json, const AccessCounts& counts) {
    json.field("reads", counts.all_reads()).field("writes", counts.all_writes());
    for (std::size_t reach = 0; reach < reach_count; ++reach)
      json.field(name_of(static_cast<Reach>(reach)), counts.with_reach(reach));
  }

  AccessCounts counts_from_lane(std::size_t first_lane) const {
    AccessCounts counts;
    for (const Total& total : summary_.totals) {
      if (is_access(total.kind) && layout_.lane_of[total.object] >= first_lane)
        counts.add(total.kind, total.reach, total.count);
    }
    return counts;
  }

  void write_facts(JsonWriter& json) {
    json.field("run", shortened(summary_.run.name))
        .field("duration_seconds", to_seconds(std::max<std::int64_t>(summary_.end_ns, 1)));
    json.field("ranks", layout_.slots.size() - layout_.slots.servers()).field("domains", layout_.slots.domains());
    json.field("events", summary_.events())
        .field("complete", summary_.complete())
        .field("missing_events", missing_events(summary_));
    json.field("ranks_each", layout_.bands.ranks_each());
    json.list("bands", layout_.bands.labels()).field("bin_seconds", to_seconds(bins_.width_ns()));
    write_counts(json.key("totals").begin_object(), counts_from_lane(0));
    json.end_object().key("notes").begin_array();
    for (const std::string& note : diagnosis_.notes) json.new_line().value(shortened(note, 1000));
    json.end_array().new_line();
    write_time(json, diagnosis_);
    aggregated_.push_back(
        fmt::format("Accesses, utilisation and memory over time are drawn in intervals of {}. Memory is each domain's "
                    "peak in the interval, added up.",
                    format_seconds(to_seconds(bins_.width_ns()))));
    if (layout_.bands.ranks_each() > 1) {
      aggregated_.push_back(
          fmt::format("Each lane adds up {} neighbouring ranks; the utilisation bars show their mean.",
                      layout_.bands.ranks_each()));
    }
  }

  void write_objects(JsonWriter& json, const RunFacts& facts) {
    json.key("objects").begin_array();
    for (const std::uint32_t index : layout_.charted) {
      const ObjectInfo& object = summary_.objects[index];
      write_counts(json.new_line().begin_object().field("path", shortened(object.path)),
                   layout_.totals[index].accesses);
      if (has_positions(object)) write_edges(json, object, facts.members(object).size());
      json.end_object();
    }
    if (const std::size_t rest = layout_.shared.size() - layout_.charted.size(); rest > 0) {
      write_counts(json.begin_object().field("path", fmt::format("({} others)", format_count(rest))),
                   counts_from_lane(layout_.charted.size()));
      json.field("rest", true).end_object();
      aggregated_.push_back(
          fmt::format("The {} objects most accessed or waited for have lanes of their own; the other {} share one.",
                      layout_.charted.size(), format_count(rest)));
    }
    json.end_array().new_line();
  }

  void write_list(JsonWriter& json) {
    constexpr std::size_t most_bytes = 500'000;
    std::size_t bytes = 0;
    std::size_t listed = 0;
    json.key("listed").begin_array();
    for (; listed < layout_.shared.size() && bytes < most_bytes; ++listed) {
      const AccessCounts& counts = layout_.totals[layout_.shared[listed]].accesses;
      std::string row = "[";
      append_json_string(row, shortened(summary_.objects[layout_.shared[listed]].path, 1000));
      row += fmt::format(",{},{},{},{},{}]", counts.all_reads(), counts.all_writes(), counts.with_reach(0),
                         counts.with_reach(1), counts.with_reach(2));
      json.new_line().literal(row);
      bytes += row.size() + 2;
    }
    json.end_array().new_line();
    if (listed < layout_.shared.size()) {
      aggregated_.push_back(
          fmt::format("The table lists the {} most accessed of {} objects; plenum-trace summary lists all.",
                      format_count(listed), format_count(layout_.shared.size())));
    }
  }

  void write_accesses(JsonWriter& json) const {
    json.key("accesses").begin_object();
    for (const bool reads : {true, false}) {
      json.key(reads ? "reads" : "writes").begin_object();
      for (std::size_t reach = 0; reach < reach_count; ++reach) {
        json.key(name_of(static_cast<Reach>(reach))).begin_array();
        for (const AccessCounts& counts : accesses_.counts()) json.value((reads ? counts.reads : counts.writes)[reach]);
        json.end_array();
      }
      json.end_object();
    }
    json.end_object().new_line();
  }

  void write_usage_rows(JsonWriter& json, std::string_view role, std::size_t first, std::size_t end) const {
    constexpr std::array<std::string_view, activity_count> keys{"busy", "data", "lock", "barrier", "idle", "mpi"};
    const Bands bands(layout_.slots, first, end);
    for (std::size_t row = 0; row < bands.size(); ++row) {
      // Servers' slots run from the last domain to the first.
      const std::size_t band = first < layout_.slots.servers() ? bands.size() - 1 - row : row;
      const std::size_t begin = first + band * bands.ranks_each();
      const std::size_t ranks = std::min(bands.ranks_each(), end - begin);
      json.begin_object().field("label", fmt::format("{} {}", role, bands.labels()[band]));
      for (std::size_t activity = 0; activity < activity_count; ++activity) {
        double seconds = 0;
        for (std::size_t slot = begin; slot < begin + ranks; ++slot) seconds += to_seconds(time_.times(slot)[activity]);
        write_brief(json.key(keys[activity]), seconds / static_cast<double>(ranks));
      }
      json.end_object();
    }
  }

  void write_usage(JsonWriter& json) const {
    json.key("usage").begin_array();
    write_usage_rows(json, "rank", layout_.slots.servers(), layout_.slots.size());
    write_usage_rows(json, "server", 0, layout_.slots.servers());
    json.end_array().key("busy").begin_object();
    for (const bool servers : {false, true}) {
      json.key(servers ? "servers" : "ranks").begin_array();
      if (summary_.rows > 0 && (!servers || layout_.slots.servers() > 0)) {
        for (const double share : time_.busy_shares(servers)) write_brief(json, share);
      }
      json.end_array();
    }
    json.end_object().new_line();
  }

  void write_memory(JsonWriter& json) const {
    std::vector<std::int64_t> homes(bins_.size());
    std::vector<std::int64_t> copies(bins_.size());
    for (const auto& [domain, levels] : memory_.peaks()) {
      for (std::size_t bin = 0; bin < levels.size(); ++bin) {
        homes[bin] += levels[bin].homes;
        copies[bin] += levels[bin].copies;
      }
    }
    json.key("memory").begin_object().list("homes", homes).list("copies", copies).end_object().new_line();
  }

  const Summary& summary_;
  Selection selection_;
  PageLayout layout_;
  TimeBins bins_;
  AccessSeries accesses_;
  TimeUsage time_;
  MemoryUsage memory_;
  std::unique_ptr<ObjectCharts> objects_;
  TaskTimeline tasks_;
  Network network_;
  Diagnosis diagnosis_;
  std::vector<std::string> aggregated_;
};

}  // namespace

Diagnosis write_report(Trace& trace, const ViewRequest& request, const Network& network) {
  PageData data(trace, request, network);
  std::string_view rest = plenum_report_html;
  const auto copy_up_to = [&](std::string_view marker) {
    const std::size_t at = rest.find(marker);
    request.sink(rest.substr(0, at));
    rest.remove_prefix(at + marker.size());
  };
  copy_up_to("@STYLE@");
  request.sink(plenum_report_style);
  copy_up_to("@DATA@");
  JsonWriter json(request.sink);
  data.write(json);
  copy_up_to("@LIBRARY@");
  request.sink(plenum_report_library);
  copy_up_to("@SCRIPT@");
  request.sink(plenum_report_script);
  request.sink(rest);
  return data.diagnosis();
}

}  // namespace plenum::trace
