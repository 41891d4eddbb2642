#include "summary_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "trace/output/json_writer.hpp"
#include "trace/output/table.hpp"
#include "trace/output/text.hpp"

namespace plenum::app {
namespace {

using trace::JsonWriter;
using trace::Unit;

double in_seconds(std::chrono::nanoseconds time) { return std::chrono::duration<double>(time).count(); }

std::string summary_rank_label(int rank) { return rank < 0 ? fmt::format("s{}", -1 - rank) : std::to_string(rank); }

void write_access_fields(JsonWriter& json, const AccessTotals& totals) {
  json.field("reads", totals.reads).field("writes", totals.writes).field("local", totals.local);
  json.field("intra_group", totals.intra_group).field("inter_group", totals.inter_group);
  json.field("bytes", totals.bytes).field("wait_seconds", in_seconds(totals.wait));
}

template <class Item, class WriteFields>
void write_records(JsonWriter& json, std::string_view name, const std::vector<Item>& items,
                   const WriteFields& write_fields) {
  json.key(name).begin_array();
  for (const Item& item : items) {
    json.new_line().begin_object();
    write_fields(item);
    json.end_object();
  }
  json.end_array();
}

void write_object_fields(JsonWriter& json, const ObjectSummary& object) {
  json.field("path", object.path).field("type", object.type);
  write_access_fields(json, object);
  json.field("moved_bytes", object.moved_bytes)
      .field("locks", object.locks)
      .field("invalidations", object.invalidations);
  write_records(json, "accessors", object.accessors, [&](const Accessor& accessor) {
    json.field("rank", accessor.rank).field("accesses", accessor.accesses);
  });
  write_records(json, "copies", object.copies, [&](const CopySummary& copy) {
    write_access_fields(json.field("domain", copy.domain), copy);
    json.field("fetches", copy.fetches).field("invalidations", copy.invalidations).field("evictions", copy.evictions);
  });
}

void write_rank_fields(JsonWriter& json, const RankSummary& rank) {
  json.field("rank", rank.rank).field("domain", rank.domain).field("manager", rank.manager).field("host", rank.host);
  write_access_fields(json, rank);
  json.field("barrier_seconds", in_seconds(rank.in_barriers)).field("task_seconds", in_seconds(rank.in_tasks));
  json.field("mpi_seconds", in_seconds(rank.in_mpi));
  json.field("stalled_seconds", in_seconds(rank.stalled)).field("threads", rank.threads);
  write_records(json, "states", rank.states, [&](const StateShare& state) {
    json.field("state", state.state)
        .field("samples", state.samples)
        .field("share", state.share)
        .field("error", state.error);
  });
}

/// Text has room for the first rows of a table, in the order of `weight`.
template <class Item, class Weight>
std::vector<const Item*> heaviest(const std::vector<Item>& items, std::size_t limit, const Weight& weight) {
  std::vector<const Item*> chosen;
  chosen.reserve(items.size());
  for (const Item& item : items) chosen.push_back(&item);
  std::stable_sort(chosen.begin(), chosen.end(), [&](const Item* a, const Item* b) { return weight(*a) > weight(*b); });
  chosen.resize(std::min(chosen.size(), limit));
  return chosen;
}

template <class WriteRows>
void write_one_table(trace::OutputFormat format, trace::TableSchema schema, const trace::Sink& sink,
                     const WriteRows& write_rows) {
  if (format == trace::OutputFormat::text) sink("\n");
  const auto table = trace::TableWriter::create(format, {std::move(schema)}, sink);
  table->next_table();
  write_rows(*table);
  table->finish(true, {});
}

void write_object_table(const TraceSummary& summary, trace::OutputFormat format, std::size_t limit,
                        const trace::Sink& sink) {
  const trace::TableSchema schema{"objects",
                                  {{"path", Unit::text},
                                   {"type", Unit::text},
                                   {"reads", Unit::count},
                                   {"writes", Unit::count},
                                   {"local", Unit::count},
                                   {"intra_group", Unit::count},
                                   {"inter_group", Unit::count},
                                   {"bytes", Unit::bytes},
                                   {"locks", Unit::count},
                                   {"wait", Unit::duration},
                                   {"invalidations", Unit::count},
                                   {"top_ranks", Unit::text},
                                   {"moved", Unit::bytes}}};
  write_one_table(format, schema, sink, [&](trace::TableWriter& table) {
    for (const ObjectSummary* o :
         heaviest(summary.objects, limit, [](const auto& x) { return x.reads + x.writes + x.locks; })) {
      std::string top;
      for (std::size_t i = 0; i < std::min<std::size_t>(o->accessors.size(), 3); ++i) {
        top += (i > 0 ? " " : "") + summary_rank_label(o->accessors[i].rank);
      }
      table.row({o->path, o->type, o->reads, o->writes, o->local, o->intra_group, o->inter_group, o->bytes, o->locks,
                 in_seconds(o->wait), o->invalidations, top, o->moved_bytes});
    }
  });
}

void write_rank_table(const TraceSummary& summary, std::size_t limit, const trace::Sink& sink) {
  const trace::TableSchema schema{"ranks",
                                  {{"rank", Unit::number},
                                   {"domain", Unit::number},
                                   {"host", Unit::text},
                                   {"reads", Unit::count},
                                   {"writes", Unit::count},
                                   {"wait", Unit::duration},
                                   {"barriers", Unit::duration},
                                   {"tasks", Unit::duration},
                                   {"mpi", Unit::duration}}};
  write_one_table(trace::OutputFormat::text, schema, sink, [&](trace::TableWriter& table) {
    for (const RankSummary& r : summary.ranks) {
      if (r.rank < 0 || limit == 0) continue;
      --limit;
      table.row({std::int64_t{r.rank}, std::int64_t{r.domain}, r.host, r.reads, r.writes, in_seconds(r.wait),
                 in_seconds(r.in_barriers), in_seconds(r.in_tasks), in_seconds(r.in_mpi)});
    }
  });
}

void write_state_table(const TraceSummary& summary, const trace::Sink& sink) {
  const trace::TableSchema schema{"states",
                                  {{"rank", Unit::text},
                                   {"state", Unit::text},
                                   {"samples", Unit::count},
                                   {"share", Unit::share},
                                   {"error", Unit::share}}};
  write_one_table(trace::OutputFormat::text, schema, sink, [&](trace::TableWriter& table) {
    for (const RankSummary& rank : summary.ranks) {
      for (const StateShare& s : rank.states)
        table.row({summary_rank_label(rank.rank), s.state, s.samples, s.share, s.error});
    }
  });
}

void write_region_table(const TraceSummary& summary, std::size_t limit, const trace::Sink& sink) {
  const trace::TableSchema schema{"regions",
                                  {{"region", Unit::text}, {"count", Unit::count}, {"time", Unit::duration}}};
  write_one_table(trace::OutputFormat::text, schema, sink, [&](trace::TableWriter& table) {
    for (const RegionSummary* region : heaviest(summary.regions, limit, [](const auto& r) { return r.time; })) {
      table.row({region->name, region->count, in_seconds(region->time)});
    }
  });
  if (std::ranges::all_of(summary.regions, [](const RegionSummary& region) { return region.counters.empty(); })) return;
  const trace::TableSchema counters{"counters",
                                    {{"region", Unit::text}, {"counter", Unit::text}, {"count", Unit::count}}};
  write_one_table(trace::OutputFormat::text, counters, sink, [&](trace::TableWriter& table) {
    for (const RegionSummary* region : heaviest(summary.regions, limit, [](const auto& r) { return r.time; })) {
      for (const auto& [name, count] : region->counters) table.row({region->name, name, count});
    }
  });
}

}  // namespace

void SummaryArguments::declare(Command& command) {
  command.texts("DIR", folders, "A trace directory (its newest run), a run's folder, or several with parts of one run")
      .required();
  command
      .parsed(
          "--object",
          [this](const std::string& text) {
            for (std::string& pattern : trace::parse_patterns(text)) objects.push_back(std::move(pattern));
            objects.push_back(text);  // a path may itself hold a separator
          },
          "Only these paths, groups or shell patterns, separated by commas")
      .value_name("PATHS");
  command.text("--rank", ranks, "Only these ranks, such as 0-3,8; s1 is the server of domain 1").value_name("RANKS");
}

trace::Query SummaryArguments::query() const { return {objects, trace::parse_ranks(ranks)}; }

void write_summary_json(const TraceSummary& summary, const trace::Sink& sink) {
  JsonWriter json(sink);
  json.begin_object().field("run", summary.run).field("program", summary.program).field("mode", summary.mode);
  json.field("filters", summary.filters).field("complete", summary.complete).field("running", summary.running);
  json.field("elapsed_seconds", in_seconds(summary.elapsed))
      .field("events", summary.events)
      .field("dropped", summary.dropped);
  json.list("problems", summary.problems)
      .list("missing_counters", summary.missing_counters)
      .key("kinds")
      .begin_object();
  for (const auto& [kind, count] : summary.kinds) json.field(kind, count);
  json.end_object();
  write_records(json, "objects", summary.objects,
                [&](const ObjectSummary& object) { write_object_fields(json, object); });
  write_records(json, "regions", summary.regions, [&](const RegionSummary& region) {
    json.field("name", region.name).field("count", region.count).field("seconds", in_seconds(region.time));
    json.key("counters").begin_object();
    for (const auto& [name, count] : region.counters) json.field(name, count);
    json.end_object();
  });
  write_records(json, "ranks", summary.ranks, [&](const RankSummary& rank) { write_rank_fields(json, rank); });
  json.end_object().finish();
}

void write_summary_csv(const TraceSummary& summary, const trace::Sink& sink) {
  write_object_table(summary, trace::OutputFormat::csv, summary.objects.size(), sink);
}

void write_summary_text(const TraceSummary& summary, const trace::Sink& sink) {
  constexpr std::size_t limit = 40;
  const auto say = [&](const std::string& line) { sink(trace::printable(line) + "\n"); };
  const auto say_if_cut = [&](std::size_t rows) {
    if (rows > limit) say(fmt::format("and {} more; --json lists all", trace::format_count(rows - limit)));
  };
  say(fmt::format("Run {} of {}: {}", summary.run, summary.program,
                  summary.running    ? "running"
                  : summary.complete ? "complete"
                                     : "incomplete"));
  say(fmt::format("{} events in {}, {} dropped, in {} mode", trace::format_count(summary.events),
                  base::format_seconds(in_seconds(summary.elapsed)), trace::format_count(summary.dropped),
                  summary.mode));
  if (!summary.filters.empty()) say("Recorded with " + summary.filters);
  for (const std::string& problem : summary.problems) say("Problem: " + problem);

  for (const std::string& name : summary.missing_counters) say("The counter " + name + " was not available.");
  if (summary.mode == "sample") {
    write_state_table(summary, sink);
    say("Each share is within its error with 99% confidence. To count accesses, use trace_mode=summary.");
    return;
  }
  if (!summary.objects.empty()) write_object_table(summary, trace::OutputFormat::text, limit, sink);
  say_if_cut(summary.objects.size());
  if (!summary.regions.empty()) write_region_table(summary, limit, sink);
  say_if_cut(summary.regions.size());
  write_rank_table(summary, limit, sink);
  say_if_cut(
      std::count_if(summary.ranks.begin(), summary.ranks.end(), [](const RankSummary& r) { return r.rank >= 0; }));
}

}  // namespace plenum::app
