// A diagnosis as text, CSV and JSON.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trace/diagnose/diagnose.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

constexpr std::size_t width = 100;

void print_time(const TimeAccount& account, const Sink& sink) {
  constexpr double least_detailed = 0.05;
  constexpr std::array labels{"computing",           "waiting for data",    "waiting for locks",
                              "in collective calls", "waiting in the pool", "in MPI"};
  std::string text = "Where the time went, for the mean rank:\n";
  for (std::size_t pastime = 0; pastime < pastime_count; ++pastime) {
    const TimeAccount::Share& share = account.shares[pastime];
    text += fmt::format("   {:<20}{:>4.0f}% {:>10}\n", labels.at(pastime), 100 * share.share,
                        format_seconds(share.seconds));
    for (const auto& [where, object, seconds] : share.places) {
      if (share.share < least_detailed) break;
      text += printable(fmt::format("{:>39}{}{}", format_seconds(seconds), where.empty() ? "" : "  at " + where,
                                    object.empty() ? "" : "  on " + shortened(object))) +
              '\n';
    }
  }
  for (const std::string& headline : account.headlines) text += wrap(printable(headline), "", width);
  sink(text + '\n');
}

void print_findings_as_text(const Summary& summary, const std::vector<Finding>& findings, const Sink& sink) {
  if (findings.empty()) return sink("nothing found\n");
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = findings[i];
    std::string text = fmt::format("{}{}. {} on {}: {} lost{}\n", i > 0 ? "\n" : "", i + 1, name_of(finding.fault),
                                   printable(summary.objects[finding.object].path),
                                   format_seconds(finding.cost_seconds), finding.estimated ? " (estimate)" : "");
    text += wrap(printable(finding.summary), "   ", width);
    if (!finding.where.empty()) text += printable(fmt::format("   At {}", fmt::join(finding.where, ", "))) + '\n';
    for (const std::string& line : finding.evidence) text += "   -" + wrap(printable(line), "     ", width).substr(4);
    sink(text + wrap(printable("Advice: " + finding.advice), "   ", width));
  }
}

void print_findings_as_csv(const Summary& summary, const std::vector<Finding>& findings, const Sink& sink) {
  std::vector<TableColumn> columns;
  for (const char* key :
       {"kind", "object", "ranks", "cost_seconds", "estimated", "summary", "evidence", "advice", "where"})
    columns.push_back({key, Unit::text});
  const auto writer = TableWriter::create(OutputFormat::csv, {{"findings", columns}}, sink);
  writer->next_table();
  for (const Finding& finding : findings) {
    writer->row({name_of(finding.fault), summary.objects[finding.object].path,
                 fmt::format("{}", fmt::join(finding.ranks, " ")), finding.cost_seconds,
                 finding.estimated ? "true" : "false", finding.summary,
                 fmt::format("{}", fmt::join(finding.evidence, " ")), finding.advice,
                 fmt::format("{}", fmt::join(finding.where, " "))});
  }
  writer->finish(summary.complete(), {});
}

template <class T>
void write_lists(JsonWriter& json, std::string_view name, const std::vector<std::vector<T>>& lists) {
  if (lists.empty()) return;
  json.key(name).begin_array();
  for (const std::vector<T>& list : lists) {
    json.begin_array();
    for (const T value : list) json.value(value);
    json.end_array();
  }
  json.end_array();
}

}  // namespace

void write_finding(JsonWriter& json, const Summary& summary, const Finding& finding) {
  json.field("kind", name_of(finding.fault))
      .field("object", summary.objects[finding.object].path)
      .list("ranks", finding.ranks);
  json.field("cost_seconds", finding.cost_seconds)
      .field("estimated", finding.estimated)
      .field("summary", finding.summary);
  json.list("evidence", finding.evidence).field("advice", finding.advice).list("where", finding.where);
  if (!finding.block.empty()) json.list("block", finding.block);
  write_lists(json, "groups", finding.groups);
  write_lists(json, "cuts", finding.cuts);
}

void write_time(JsonWriter& json, const Diagnosis& diagnosis) {
  const TimeAccount& account = diagnosis.time;
  json.key("time").begin_array();
  for (std::size_t pastime = 0; pastime < pastime_count; ++pastime) {
    const TimeAccount::Share& share = account.shares[pastime];
    json.new_line().begin_object().field("activity", name_of(static_cast<Pastime>(pastime)));
    json.field("seconds", share.seconds).field("share", share.share).field("unexplained", share.unexplained);
    json.key("places").begin_array();
    for (const auto& [where, object, seconds] : share.places)
      json.begin_object()
          .field("where", where)
          .field("object", shortened(object, 1000))
          .field("seconds", seconds)
          .end_object();
    json.end_array().end_object();
  }
  json.end_array().new_line().list("lost_workers", account.lost_workers);
  json.field("redone_tasks", account.redone_tasks).field("copied_tasks", account.copied_tasks);
  json.list("headlines", account.headlines).new_line();
}

std::vector<std::string> print_diagnosis(Trace& trace, const ViewRequest& request, const Network& network) {
  const Summary& summary = trace.summary();
  const Selection selection(summary, request.filters);
  Diagnoser diagnoser(summary, network);
  collect(trace, selection.unfiltered(all_kinds, Diagnoser::columns()), diagnoser);
  Diagnosis diagnosis = diagnoser.finish();
  std::erase_if(diagnosis.findings, [&](const Finding& finding) {
    return !selection.has_object(finding.object) ||
           std::none_of(finding.ranks.begin(), finding.ranks.end(), [&](int rank) { return selection.has_rank(rank); });
  });
  std::vector<std::string> notes = coverage_notes(summary);
  notes.insert(notes.end(), diagnosis.notes.begin(), diagnosis.notes.end());

  if (request.format == OutputFormat::text) {
    print_time(diagnosis.time, request.sink);
    print_findings_as_text(summary, diagnosis.findings, request.sink);
  }
  if (request.format == OutputFormat::csv) print_findings_as_csv(summary, diagnosis.findings, request.sink);
  if (request.format == OutputFormat::json) {
    JsonWriter json(request.sink);
    write_time(json.begin_object(), diagnosis);
    json.key("findings").begin_array();
    for (const Finding& finding : diagnosis.findings) {
      write_finding(json.new_line().begin_object(), summary, finding);
      json.end_object();
    }
    json.end_array().new_line().field("complete", summary.complete()).list("notes", notes).end_object().finish();
  }
  return notes;
}

}  // namespace plenum::trace
