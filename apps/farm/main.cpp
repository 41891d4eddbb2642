// plenum-farm: runs a list or a table of commands, on one machine or across a cluster.

#include "base/options.hpp"
#include "base/spelling.hpp"
#include "common/command_line.hpp"
#include "farm/alone.hpp"
#include "farm/office/office.hpp"
#include "farm/ranks.hpp"
#include "farm/run/environment.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace plenum::farm {
namespace {

int print_commands(const Settings& settings) {
  const Sweep sweep(settings, read_input(settings));
  const Agenda agenda = JobLog(settings).read(sweep);
  app::Json commands = app::Json::array();
  for (const std::size_t row : agenda.rows) {
    if (settings.json) commands.push(sweep.command(row));
    if (!settings.json) fmt::print("{}\n", sweep.command(row));
  }
  if (settings.json) {
    const Tally tally{.tasks = sweep.size(), .skipped = sweep.size() - agenda.rows.size()};
    to_json(tally).set("commands", std::move(commands)).print();
  }
  return app::success;
}

/// A trace is that of a pool's ranks, and late workers join a pool.
bool needs_pool(const Words& environment) {
  const std::string_view options = value_of(environment, "PLENUM_OPTIONS");
  return option_value(options, "trace") || !option_value(options, "invite").value_or("").empty();
}

/// A farm that has no launcher and needs a pool becomes a job with a rank for each slot.
[[noreturn]] void start_own_ranks(const Settings& settings, int argc, char** argv) {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  Words words{self.parent_path() / "plenum-run", "-n", std::to_string(count_slots(settings)), "--bind-to", "none"};
  words.insert(words.end(), {"--", self});
  words.insert(words.end(), argv + 1, argv + argc);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  setenv(own_ranks_variable, "1", 1);
  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);  // or a failed command brings a banner about an aborted job
  execv(pointers[0], pointers.data());
  throw_system_error("start", words[0]);
}

void check_use(const Settings& settings, bool on_ranks, bool speaks) {
  check(settings);
  if (on_ranks && settings.jobs > 1 && std::getenv(own_ranks_variable) == nullptr) {
    throw UsageError("under a launcher each rank runs one command at a time: leave out -j, and start a rank for each");
  }
  if (settings.pattern.empty()) return;
  for (const std::string& word : settings.pattern) {
    if (speaks && (word == ">" || word == ">>" || word == "|" || word == "&&"))
      fmt::print(stderr, "plenum-farm: no shell reads the command, so '{}' is one of its arguments\n", word);
  }
  const std::string& program = settings.pattern.front();
  const std::size_t space = program.find(' ');
  std::error_code missing;
  if (settings.pattern.size() == 1 && space < program.find('{') && program.find('/', space) == std::string::npos &&
      !std::filesystem::exists(program, missing)) {
    throw UsageError(
        fmt::format("no shell splits '{}' into words: leave out its quotes, or for a shell's features "
                    "write: -- sh -c '... \"$1\"' sh {{}}",
                    excerpt(program)));
  }
}

int farm(const Settings& settings, bool dry_run, int argc, char** argv) {
  const Words environment = own_environment();
  const Launcher launcher(environment);
  const bool on_ranks = launcher.has_several_ranks() || (launcher.is_present && needs_pool(environment));
  try {
    check_use(settings, on_ranks, launcher.is_first);
  } catch (const UsageError&) {
    if (launcher.is_first) throw;
    return app::success;  // or the launcher might end the first rank before it has said why
  }
  if (dry_run) return launcher.is_first ? print_commands(settings) : app::success;
  if (on_ranks) return run_on_ranks(argc, argv, settings);
  if (needs_pool(environment)) start_own_ranks(settings, argc, argv);
  return run_alone(settings);
}

/// Or the first files that are opened would take their numbers.
void fill_standard_descriptors() {
  for (int file = STDIN_FILENO; file <= STDERR_FILENO; ++file) {
    if (fcntl(file, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// What to say to a command line that was written for GNU parallel, which the parser would find wrong in obscure ways.
std::string_view advice_on_habits(std::span<char*> words, bool has_dashes) {
  for (const std::string_view word : words) {
    if (word.starts_with(":::"))
      return "there is no ':::'. Pipe the arguments in: printf '%s\\n' a b | plenum-farm -- echo {}";
    if (!has_dashes && word.find('{') != std::string_view::npos) return "put -- before the command";
  }
  return {};
}

int start(int argc, char** argv) {
  Settings settings;
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  settings.pattern.assign(std::min(dashes + 1, argv + argc), argv + argc);
  if (const auto advice = advice_on_habits({argv + 1, argv + argc}, dashes != argv + argc); !advice.empty()) {
    fmt::print(stderr, "plenum-farm: {}\n", advice);
    return app::bad_usage;
  }
  bool dry_run = false, resume = false, resume_failed = false, no_header = false;

  app::CommandLine line("plenum-farm", "Runs a list or a table of commands, on this machine or under a launcher.");
  const app::Option list =
      line.text("FILE", settings.input, "A shell command on each line, or with -- an argument; - is standard input");
  const app::Option table = line.parsed(
                                    "--table", [&](const std::string& path) { settings.input = path; },
                                    "A CSV file, whose cells fill the {column}s of the command after --")
                                .value_name("FILE")
                                .excludes(list);
  line.parsed(
          "--colsep", [&](const std::string& text) { settings.separator = parse_separator(text); },
          "What separates the table's cells, if that is not clear")
      .value_name("CHAR")
      .needs(table);
  line.count("--header-line", settings.header_line, "The line of the table's header, if that is not clear", 1)
      .needs(table);
  line.flag("--no-header", no_header, "The table has none, and the command takes its cells as {1}, {2} and so on")
      .needs(table);
  line.count("-j,--jobs", settings.jobs, "How many commands at once, without a launcher; one for each processor", 1,
             4096);
  line.count("--cores", settings.cores, "Bind each command to this many cores of its own", 1, 4096);
  line.parsed(
          "--timeout", [&](const std::string& text) { settings.timeout = parse_timeout(text); },
          "Kill a command after this long: 90, 10m, 1h30m, or 300% of the median")
      .value_name("TIME");
  line.count("--retries", settings.tries, "How often to try a command that fails, in all");
  line.text("--joblog", settings.joblog, "Log each ended command, as GNU parallel does").value_name("FILE");
  line.flag("--resume", resume, "Skip the commands that are in the log");
  line.flag("--resume-failed", resume_failed, "Skip only those that succeeded");
  line.flag("-k,--keep-order", settings.keep_order, "Print the output in the order of the input");
  line.text("--results", settings.results, "Put each command's output in a folder of its own").value_name("DIR");
  line.text("--shell", settings.shell, "The shell for a file of commands").value_name("PATH");
  line.flag("--progress", settings.progress, "Show the progress line even if no terminal is seen");
  line.flag("--dry-run,--dryrun", dry_run, "Print the commands, and run none");
  line.footer(
      "plenum-farm -j 8 commands.txt\n"
      "srun plenum-farm --table runs.csv --joblog runs.log --resume -- ./model --rate {rate} {name}.h5\n\n"
      "The status is 1 if a command failed. With --json the commands' output goes to standard error.");

  return line.run(static_cast<int>(dashes - argv), argv, [&] {
    settings.is_table = table.given();
    settings.has_header = !no_header;
    settings.json = line.json();
    settings.resume = resume_failed ? Resume::failed_too : resume ? Resume::unfinished : Resume::no;
    if (!list.given() && !table.given() && isatty(STDIN_FILENO) != 0)
      throw UsageError("name a file of commands, or a --table (see --help)");
    return farm(settings, dry_run, argc, argv);
  });
}

}  // namespace
}  // namespace plenum::farm

int main(int argc, char** argv) {
  plenum::farm::fill_standard_descriptors();
  return plenum::farm::start(argc, argv);
}
