#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <memory>
#include <optional>

#include "analysis_options.hpp"
#include "commands.hpp"
#include "summary_output.hpp"
#include "trace/output/text.hpp"
#include "trace/query/digest.hpp"
#include "trace/query/engine.hpp"
#include "trace/read/locate.hpp"

namespace plenum::app {
namespace {

struct WatchArguments : SummaryArguments {
  double interval = 1;
  std::uint64_t count = 0;
};

/// Holds back Ctrl-C and SIGTERM until the next pause, so that the output always ends whole.
class Interruptions {
 public:
  Interruptions() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals_, nullptr);
  }

  bool come_within(double seconds) const {
    const auto whole = static_cast<std::time_t>(seconds);
    const timespec timeout{whole, static_cast<long>((seconds - static_cast<double>(whole)) * 1e9)};
    return sigtimedwait(&signals_, nullptr, &timeout) > 0;
  }

 private:
  sigset_t signals_{};
};

std::string watch_frame(const TraceSummary& summary, const std::optional<TraceSummary>& previous, bool json) {
  std::string frame;
  const auto append = [&frame](std::string_view text) { frame += text; };
  if (json) {
    frame = previous ? "," : "{\"snapshots\":[\n";
    write_summary_json(summary, append);
    return frame;
  }
  frame = isatty(STDOUT_FILENO) != 0 ? "\x1b[H\x1b[2J" : previous ? "\n" : "";
  write_summary_text(summary, append);
  if (previous && summary.running && summary.elapsed > previous->elapsed && summary.events >= previous->events) {
    const double rate = static_cast<double>(summary.events - previous->events) /
                        std::chrono::duration<double>(summary.elapsed - previous->elapsed).count();
    frame += fmt::format("\n{} events a second\n", trace::format_count(static_cast<std::uint64_t>(rate)));
  }
  return frame;
}

void watch_run(const WatchArguments& arguments, bool json) {
  const trace::Query query = arguments.query();
  // Stay with this run, even if a newer one starts in the same directory.
  const std::vector<std::filesystem::path> folders = trace::locate_managers(arguments.paths());
  const Interruptions interruptions;
  std::optional<TraceSummary> previous;
  for (std::uint64_t shown = 1;; ++shown) {
    TraceSummary summary = trace::digest(trace::answer(folders, query));
    // A job that cannot be asked from here shows that it lives only by its growing files.
    const bool stopped =
        !summary.running && previous && !previous->running && summary.events == previous->events && !summary.complete;
    if (stopped) break;
    trace::write_standard_output(watch_frame(summary, previous, json));
    if (summary.complete || shown == arguments.count || interruptions.come_within(arguments.interval)) break;
    previous = std::move(summary);
  }
  if (json) trace::write_standard_output("]}\n");
}

}  // namespace

void add_watch_command(Command& line) {
  const auto arguments = std::make_shared<WatchArguments>();
  Command command =
      line.subcommand("watch", "Show a running job's summary again and again, until the job ends", [arguments, &line] {
        try {
          watch_run(*arguments, line.json());
        } catch (const trace::OutputClosed&) {
          return success;
        }
        return success;
      });
  arguments->declare(command);
  const auto parse_interval = [arguments](const std::string& text) {
    arguments->interval = static_cast<double>(parse_time(text)) / 1e9;
    if (arguments->interval < 0.01 || arguments->interval > 86'400) throw UsageError("expected from 10ms to 24h");
  };
  command.parsed("--interval", parse_interval, "The time between looks (default: 1s)").value_name("TIME");
  command.count("--count", arguments->count, "Stop after this many looks; 0 for no limit").value_name("N");
  command.footer("With --json, the one document has a summary for each look under \"snapshots\".");
}

}  // namespace plenum::app
