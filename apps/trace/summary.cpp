#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>
#include <optional>

#include "base/spelling.hpp"
#include "commands.hpp"
#include "readers.hpp"
#include "summary_output.hpp"
#include "trace/output/text.hpp"
#include "trace/query/digest.hpp"
#include "trace/query/engine.hpp"

namespace plenum::app {
namespace {

/// Nothing on all but the leading reader.
std::optional<trace::Summary> summarise_in_place(const SummaryArguments& arguments, const trace::Query& query) {
  const Readers readers;
  const auto share = readers.share_managers(arguments.paths(), Readers::Sharing::evenly);
  if (!share) return std::nullopt;
  std::vector<trace::Summary> parts;
  readers.funnel([&](const Readers::Emit& emit) { emit(trace::encode(trace::read_part(*share, query))); },
                 [&](const trace::Bytes& part) { parts.push_back(trace::decode<trace::Summary>(part)); });
  return readers.leads() ? std::optional(trace::merge_parts(parts, query)) : std::nullopt;
}

/// A filter that matches nothing is far more often a slip than a question.
void refuse_empty_choice(const trace::Summary& summary, const SummaryArguments& arguments, bool in_place) {
  if (summary.ranks.empty() && summary.totals.empty() && !arguments.ranks.empty()) {
    throw UsageError(fmt::format("the trace has none of the ranks {}", arguments.ranks));
  }
  if (arguments.objects.empty() || summary.objects.size() > 1) return;
  std::vector<std::string> paths;
  if (!in_place) {
    for (const trace::ObjectInfo& object : trace::answer(arguments.paths(), {}).objects) {
      if (!object.path.empty()) paths.push_back(object.path);
    }
  }
  const std::string& typed = arguments.objects.back();
  const std::vector<std::string> nearest = base::nearest_names(typed, paths, 3);
  throw UsageError(
      fmt::format("no object matches '{}'{}", typed,
                  nearest.empty() ? "" : fmt::format("; the nearest are '{}'", fmt::join(nearest, "', '"))));
}

int run_summary(const SummaryArguments& arguments, bool json, bool csv) {
  if (json && csv) throw UsageError("give either --json or --csv");
  const trace::Query query = arguments.query();
  const bool in_place = launched_as_several();
  const std::optional<trace::Summary> summary =
      in_place ? summarise_in_place(arguments, query) : trace::answer(arguments.paths(), query);
  if (!summary) return success;
  refuse_empty_choice(*summary, arguments, in_place);
  const auto write = json ? write_summary_json : csv ? write_summary_csv : write_summary_text;
  try {
    write(trace::digest(*summary), trace::write_standard_output);
  } catch (const trace::OutputClosed&) {
    return success;
  }
  if (csv) {
    for (const std::string& problem : summary->problems)
      fmt::print(stderr, "plenum-trace: {}\n", trace::printable(problem));
  }
  return success;
}

}  // namespace

void add_summary_command(Command& line) {
  struct Arguments : SummaryArguments {
    bool csv = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      line.subcommand("summary", "Exact totals by object, region and rank, of a finished or a running job",
                      [arguments, &line] { return run_summary(*arguments, line.json(), arguments->csv); });
  arguments->declare(command);
  command.flag("--csv", arguments->csv, "Print the objects as CSV");
  command.footer(
      "To read a trace that lies on several nodes' disks, start one reader on each:\n"
      "  mpirun --map-by ppr:1:node plenum-trace summary DIR");
}

}  // namespace plenum::app
