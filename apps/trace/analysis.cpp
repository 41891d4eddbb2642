#include <fmt/format.h>
#include <sys/resource.h>

#include "analysis_options.hpp"
#include "commands.hpp"
#include "trace/diagnose/diagnose.hpp"
#include "trace/export/export.hpp"
#include "trace/output/text.hpp"
#include "trace/races/races.hpp"
#include "trace/report/report.hpp"

namespace plenum::app {
namespace {

// Tells what `report` or `export` wrote, unless the file itself went to standard output.
void announce_file(const trace::ViewRequest& request, const std::string& file, std::string_view counted,
                   std::uint64_t count, const trace::Summary& summary, const std::vector<std::string>& notes) {
  if (file == "-") return;
  if (request.format != trace::OutputFormat::json) {
    return request.sink(
        fmt::format("wrote {} ({}: {})\n", trace::printable(file), counted, trace::format_count(count)));
  }
  trace::JsonWriter json(request.sink);
  json.begin_object()
      .field("file", file)
      .field(counted, count)
      .field("complete", summary.complete())
      .list("notes", notes);
  json.end_object().finish();
}

// OTF2 keeps a file open for each rank.
void allow_many_open_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void add_view_commands(Command& parent) {
  AnalysisCommand(parent, "accesses", "Reads and writes over time, by reach", trace::print_accesses)
      .with_csv()
      .with_objects_and_ranks()
      .with_times()
      .with_interval();

  AnalysisCommand history(parent, "history", "Every access to an object, or by a rank", trace::print_history);
  history.with_csv().with_objects_and_ranks().with_times();
  trace::ViewRequest& request = history.request();
  history.command().count("--limit", request.limit, "The most rows to print", 1);
  history.command()
      .parsed(
          "--kind", [&request](const std::string& text) { request.kinds = trace::parse_kinds(text); },
          "The kinds of event to list, such as writes,copies (default: accesses,locks)")
      .value_name("KINDS");

  AnalysisCommand(parent, "usage", "Busy and idle time of ranks and servers, and memory over time", trace::print_usage)
      .with_csv()
      .with_objects_and_ranks()
      .with_times()
      .with_interval();
  AnalysisCommand(parent, "tasks", "Chunks per worker, with duplicates, losses and joins", trace::print_tasks)
      .with_csv()
      .with_objects_and_ranks()
      .with_times();
}

void add_diagnose_command(Command& parent) {
  const auto network = std::make_shared<trace::Network>();
  const auto work = [network](trace::Trace& trace, const trace::ViewRequest& request) {
    return print_diagnosis(trace, request, *network);
  };
  AnalysisCommand(parent, "diagnose", "Where the time went, and what to fix", work)
      .with_csv()
      .with_objects_and_ranks()
      .with_network(*network);
}

void add_races_command(Command& parent) {
  const auto status = std::make_shared<int>(success);
  const auto work = [status](trace::Trace& trace, const trace::ViewRequest& request) {
    const trace::RaceCheck check = find_races(trace, request.filters);
    *status = check.races.empty() ? success : failure;
    print_races(trace.summary(), check, request);
    return check.notes;
  };
  AnalysisCommand(parent, "races", "Data races, in a trace with trace_mode=exact; the status is 1 if there is one",
                  work)
      .with_objects_and_ranks()
      .with_status(*status);
}

void add_report_command(Command& parent) {
  const auto network = std::make_shared<trace::Network>();
  const auto file = std::make_shared<std::string>("report.html");
  const auto work = [network, file](trace::Trace& trace, const trace::ViewRequest& request) {
    trace::Diagnosis diagnosis;
    trace::write_output(*file, [&](const trace::Sink& sink) {
      diagnosis = write_report(trace, {.filters = request.filters, .sink = sink}, *network);
    });
    announce_file(request, *file, "findings", diagnosis.findings.size(), trace.summary(), diagnosis.notes);
    return diagnosis.notes;
  };
  AnalysisCommand report(parent, "report", "One self-contained HTML page with the findings and charts", work);
  report.command().text("-o,--output", *file, "The page to write, or - for standard output").value_name("FILE");
  report.with_network(*network);
}

void add_export_command(Command& parent) {
  const auto format = std::make_shared<std::string>();
  const auto file = std::make_shared<std::string>();
  const auto work = [format, file](trace::Trace& trace, const trace::ViewRequest& request) {
    std::uint64_t events = 0;
    if (*format == "otf2") {
      if (*file == "-") throw UsageError("an OTF2 archive is several files; give -o a folder");
      allow_many_open_files();
      events = export_otf2(trace, request.filters, *file);
      *file = trace::otf2_anchor(*file);
    } else {
      trace::write_output(*file,
                          [&](const trace::Sink& sink) { events = export_perfetto(trace, request.filters, sink); });
    }
    std::vector<std::string> notes = coverage_notes(trace.summary());
    announce_file(request, *file, "rows", events, trace.summary(), notes);
    return notes;
  };
  AnalysisCommand command(parent, "export", "The events, for Perfetto or a viewer of OTF2", work);
  command.command().choice("--format", *format, {"perfetto", "otf2"}, "The viewer's format").required();
  command.command()
      .text("-o,--output", *file, "For perfetto a JSON file, or -; for otf2 a folder, or NAME.otf2")
      .value_name("OUT")
      .required();
  command.with_objects_and_ranks().with_times();
}

}  // namespace plenum::app
