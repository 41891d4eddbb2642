#include "trace/diagnose/diagnose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "trace/diagnose/detectors.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

void print_findings_as_text(const Summary& summary, const std::vector<Finding>& findings, const Sink& sink) {
  constexpr std::size_t width = 100;
  if (findings.empty()) return sink("nothing found\n");
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    std::string text = fmt::format("{}{}. {} on {}: {} lost{}\n", i > 0 ? "\n" : "", i + 1, name_of(finding.fault),
                                   printable(summary.objects[finding.object].path),
                                   format_seconds(finding.cost_seconds), finding.estimated ? " (estimate)" : "");
    text += wrap(printable(finding.summary), "   ", width);
    for (const std::string& line : finding.evidence) text += "   -" + wrap(printable(line), "     ", width).substr(4);
    sink(text + wrap(printable("Advice: " + finding.advice), "   ", width));
  }
}

void print_findings_as_csv(const Summary& summary, const std::vector<Finding>& findings, const Sink& sink) {
  std::vector<TableColumn> columns;
  for (const char* key : {"kind", "object", "ranks", "cost_seconds", "estimated", "summary", "evidence", "advice"})
    columns.push_back({key, Unit::text});
  const auto writer = TableWriter::create(OutputFormat::csv, {{"findings", columns}}, sink);
  writer->next_table();
  for (const Finding& finding : findings) {
    writer->row({name_of(finding.fault), summary.objects[finding.object].path,
                 fmt::format("{}", fmt::join(finding.ranks, " ")), finding.cost_seconds,
                 finding.estimated ? "true" : "false", finding.summary,
                 fmt::format("{}", fmt::join(finding.evidence, " ")), finding.advice});
  }
  writer->finish(summary.complete(), {});
}

void add_diagnosis_notes(const RunFacts& facts, bool sampled, Diagnosis& diagnosis) {
  std::vector<std::string>& notes = diagnosis.notes;
  if (facts.summary().run.mode == Mode::summary) {
    notes.emplace_back(
        "Totals show only bad grouping, lock contention and faults on variables; the other kinds need events.");
  } else if (facts.summary().run.mode == Mode::sample) {
    notes.emplace_back("Samples name no objects, so no fault was looked for.");
  }
  if (std::any_of(diagnosis.findings.begin(), diagnosis.findings.end(),
                  [](const Finding& one) { return one.estimated; })) {
    notes.push_back(
        fmt::format("{} Estimates assume a round trip of {} and {:g} GB/s.",
                    facts.one_domain() ? "The run had one domain, where sharing is nearly free, so it is costed as if "
                                         "each rank had a node of its own."
                                       : "Traffic that travels with a release cannot be timed apart from it.",
                    format_seconds(facts.network().round_trip_seconds), facts.network().bytes_per_second / 1e9));
  }
  if (sampled && !diagnosis.findings.empty()) {
    notes.push_back(fmt::format(
        "The busiest objects were replayed in {} excerpts across the run, and their counts and costs scaled up.",
        Excerpts::parts));
  }
  double without_core = 0;
  for (std::size_t slot = facts.slots().servers(); slot < facts.slots().size(); ++slot) {
    without_core = std::max(without_core, facts.seconds_without_core(slot));
  }
  if (without_core > std::max(0.02, 0.2 * facts.run_seconds())) {
    notes.push_back(fmt::format(
        "A rank waited {} for a core. That does not count as imbalance, and may hide some: give each rank a core.",
        format_seconds(without_core)));
  }
}

}  // namespace

std::string_view name_of(Fault fault) {
  static constexpr std::array<std::string_view, 7> names{"ping_pong",    "false_sharing", "hot_spot", "lock_contention",
                                                         "bad_grouping", "imbalance",     "straggler"};
  return names.at(static_cast<std::size_t>(fault));
}

Diagnoser::Diagnoser(const Summary& summary, const Network& network, std::size_t room)
    : facts_(summary, network), excerpts_(facts_, room), phases_(facts_), pool_runs_(facts_) {}

ColumnSet Diagnoser::columns() const {
  const std::vector<Total>& totals = facts_.summary().totals;
  const bool pools = std::any_of(totals.begin(), totals.end(), [](const Total& total) {
    return contains(kinds_of(Kind::chunk, Kind::chunk_committed, Kind::chunk_superseded), total.kind);
  });
  return pools ? column::all : column::all & ~(column::peer | column::bytes);
}

void Diagnoser::add(const EventTable& table) {
  facts_.add(table);
  if (facts_.slots().threaded() > 0) {
    order_.add(table, [this](const EventTable& sorted) { add_in_order(sorted); });
  } else {
    add_in_order(table);
  }
  if (!table.peer.empty() && !table.bytes.empty()) pool_runs_.add(table);
}

void Diagnoser::add_in_order(const EventTable& table) {
  excerpts_.add(table);
  phases_.add(table);
}

Diagnosis Diagnoser::finish() {
  constexpr std::size_t spare_effort = 2'000'000;
  const std::vector<ObjectInfo>& objects = facts_.summary().objects;
  order_.finish([this](const EventTable& sorted) { add_in_order(sorted); });
  excerpts_.finish();
  std::size_t replayed = 1;
  for (std::uint32_t object = 0; object < objects.size(); ++object) replayed += excerpts_.of(object).empty() ? 0 : 1;

  Diagnosis diagnosis;
  std::vector<Finding>& findings = diagnosis.findings;
  for (std::uint32_t object = 0; object < objects.size(); ++object) {
    switch (objects[object].type) {
      case ObjectType::array:
        examine_array(facts_, object, excerpts_.of(object), spare_effort / replayed, findings);
        break;
      case ObjectType::variable: examine_variable(facts_, object, findings); break;
      case ObjectType::mutex: examine_mutex(facts_, object, excerpts_.of(object), findings); break;
      default: break;
    }
  }
  examine_groups(facts_, findings);
  phases_.report(findings);
  pool_runs_.report(findings);

  std::sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.cost_seconds, a.object, a.fault) < std::tie(a.cost_seconds, b.object, b.fault);
  });
  for (Finding& finding : findings) {
    finding.summary.front() = static_cast<char>(std::toupper(finding.summary.front()));
    finding.summary += '.';
  }
  add_diagnosis_notes(facts_, excerpts_.shortened(), diagnosis);
  return diagnosis;
}

void write_finding(JsonWriter& json, const Summary& summary, const Finding& finding) {
  json.field("kind", name_of(finding.fault))
      .field("object", summary.objects[finding.object].path)
      .list("ranks", finding.ranks);
  json.field("cost_seconds", finding.cost_seconds)
      .field("estimated", finding.estimated)
      .field("summary", finding.summary);
  json.list("evidence", finding.evidence).field("advice", finding.advice);
  if (!finding.block.empty()) json.list("block", finding.block);
  if (finding.groups.empty()) return;
  json.key("groups").begin_array();
  for (const std::vector<int>& group : finding.groups) {
    json.begin_array();
    for (const int rank : group) json.value(rank);
    json.end_array();
  }
  json.end_array();
}

std::vector<std::string> print_diagnosis(Trace& trace, const ViewRequest& request, const Network& network) {
  const Summary& summary = trace.summary();
  const Selection selection(summary, request.filters);
  Diagnoser diagnoser(summary, network);
  collect(trace, selection.unfiltered(all_kinds, diagnoser.columns()), diagnoser);
  Diagnosis diagnosis = diagnoser.finish();
  std::erase_if(diagnosis.findings, [&](const Finding& finding) {
    return !selection.has_object(finding.object) ||
           std::none_of(finding.ranks.begin(), finding.ranks.end(), [&](int rank) { return selection.has_rank(rank); });
  });
  std::vector<std::string> notes = coverage_notes(summary);
  notes.insert(notes.end(), diagnosis.notes.begin(), diagnosis.notes.end());

  if (request.format == OutputFormat::text) print_findings_as_text(summary, diagnosis.findings, request.sink);
  if (request.format == OutputFormat::csv) print_findings_as_csv(summary, diagnosis.findings, request.sink);
  if (request.format == OutputFormat::json) {
    JsonWriter json(request.sink);
    json.begin_object().key("findings").begin_array();
    for (const Finding& finding : diagnosis.findings) {
      write_finding(json.new_line().begin_object(), summary, finding);
      json.end_object();
    }
    json.end_array().new_line().field("complete", summary.complete()).list("notes", notes).end_object().finish();
  }
  return notes;
}

}  // namespace plenum::trace
