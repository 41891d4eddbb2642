#include "command.hpp"

#include "base/options.hpp"
#include "supervisor.hpp"
#include "tracing.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace plenum::launcher {
namespace {

/// The major version, or 0 for another MPI.
int open_mpi_version(const std::string& mpirun) {
  const auto text = is_program(mpirun) ? output_of({mpirun, "--version"}) : std::nullopt;
  if (!text) throw UsageError(fmt::format("cannot run '{}': name your MPI's launcher with --mpirun", mpirun));
  for (const std::string_view name : {"(Open MPI) ", "(OpenRTE) "}) {
    if (const auto at = text->find(name); at != std::string::npos) return std::atoi(text->c_str() + at + name.size());
  }
  return 0;
}

Words survival_flags(int version) {
  // Without async_mpi_finalize, MPI_Finalize waits for the dead.
  if (version == 4) return {"--enable-recovery", "--mca", "async_mpi_finalize", "1"};
  // The flags for TCP keep a large send from hanging when its receiver dies.
  return {"--with-ft", "ulfm", "--mca", "async_mpi_finalize", "1", "--mca", "btl_tcp_flags", "send,inplace,need-ack"};
}

/// PLENUM_OPTIONS from the environment, or from a -x flag, which this removes.
std::string take_options(Words& flags) {
  const char* inherited = std::getenv("PLENUM_OPTIONS");
  std::string options = inherited != nullptr ? inherited : "";
  constexpr std::string_view prefix = "PLENUM_OPTIONS=";
  for (std::size_t i = 0; i + 1 < flags.size();) {
    if (flags[i] != "-x" || !flags[i + 1].starts_with(prefix)) {
      ++i;
      continue;
    }
    options = flags[i + 1].substr(prefix.size());
    flags.erase(flags.begin() + i, flags.begin() + i + 2);
  }
  return options;
}

bool mentions(const Words& flags, std::string_view lower_case) {
  const auto same = [](unsigned char a, char b) { return std::tolower(a) == b; };
  return std::ranges::any_of(flags, [&](const auto& flag) {
    return std::search(flag.begin(), flag.end(), lower_case.begin(), lower_case.end(), same) != flag.end();
  });
}

/// Whether Open MPI 5 can place the job as it is. It maps it, and starts nothing.
bool fits(const Request& request, const Words& flags) {
  Words trial{request.mpirun, "--runtime-options", "donotlaunch", "--stdin", "none"};
  trial.insert(trial.end(), flags.begin(), flags.end());
  trial.insert(trial.end(), {"-n", std::to_string(request.ranks), "true"});
  const Words& program = request.program;
  trial.insert(trial.end(), std::ranges::find(program, ":"), program.end());
  return output_of(trial).has_value();
}

std::string for_shell(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-+=:,./@%").find(c) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

}  // namespace

bool Command::keeps_state() const { return base::option_value(options, "checkpoint").has_value(); }

std::string Command::text() const {
  std::string line = options.empty() ? "" : fmt::format("PLENUM_OPTIONS={} ", for_shell(options));
  for (const std::string& word : words) line += for_shell(word) + ' ';
  line.pop_back();
  return line;
}

Command command_for(const Request& request) {
  const int version = open_mpi_version(request.mpirun);
  if (request.survive && version < 4) {
    throw UsageError(
        fmt::format("--survive needs Open MPI 4 or 5: under '{}' a job ends with its first lost rank", request.mpirun));
  }
  const bool is_one_program = std::ranges::count(request.program, ":") == 0;
  if (request.expects_losses() && !is_one_program) {
    throw UsageError(fmt::format("{} starts one program, and mpirun reads ':' as the start of another",
                                 request.survive ? "--survive" : "--restarts"));
  }

  Words flags = request.flags;
  Command command{{request.mpirun}, take_options(flags), version > 0};
  const auto add = [&command](const Words& words) {
    command.words.insert(command.words.end(), words.begin(), words.end());
  };
  const auto set = [&command](const std::string& pair) {
    command.options += command.options.empty() ? pair : ',' + pair;
  };
  if (!request.trace.empty()) set(trace_option(request.trace));
  if (request.survive) {
    set("survive=true");
    add(survival_flags(version));
  }
  // It permits more ranks than slots. Open MPI 5 then binds no rank, even if they fit.
  if (version > 0 && !mentions(flags, "oversubscribe") && (version < 5 || !fits(request, flags)))
    add({"--oversubscribe"});
  if (version > 0 && !command.options.empty()) add({"-x", "PLENUM_OPTIONS"});
  add(flags);
  add({"-n", std::to_string(request.ranks)});
  // Open MPI 5 exits with 0 when it has lost a node. Reports need the ranks' standard error as it is.
  command.is_supervised = request.expects_losses() ||
                          (version >= 5 && is_one_program && !mentions(flags, "output") && !mentions(flags, "stderr"));
  if (command.is_supervised) {
    add({std::filesystem::read_symlink("/proc/self/exe"),
         std::string(request.expects_losses() ? supervise_flag : watch_flag)});
  }
  // Through env, the trackers get into the program alone, under any launcher.
  const Words preload = request.trace.empty() ? Words{} : Words{"env", "LD_PRELOAD=" + trackers_for(command.options)};
  if (!preload.empty() && !is_one_program)
    throw UsageError(
        "--trace starts one program; for several, link them with Plenum::mpi and set the option trace=DIR");
  add(preload);
  add(request.program);
  return command;
}

}  // namespace plenum::launcher
