// plenum-run: mpirun with the flags that a Plenum job needs, and an exit status that can be trusted.

#include "arguments.hpp"
#include "command.hpp"
#include "common/command_line.hpp"
#include "common/json.hpp"
#include "restarts.hpp"
#include "supervisor.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::launcher {
namespace {

int launch(const Request& request, bool print, bool json) {
  if (request.program.empty()) {
    throw UsageError(request.flags.empty()
                         ? "name a program to start"
                         : fmt::format("found no program among '{}': check its name, or put -- before it",
                                       fmt::join(request.flags, " ")));
  }
  const Command command = command_for(request);
  app::Json report = app::Json::object({{"command", command.words}, {"options", command.options}});
  if (print) {
    json ? report.print() : fmt::print("{}\n", command.text());
    return app::success;
  }
  const auto [result, restarts] = run_with_restarts(request, command, json);
  report.set("status", result.status).set("lost", result.lost).set("reason", result.reason).set("restarts", restarts);
  if (json) report.print();
  return result.status;
}

int start_job(char* name, const Words& words) {
  Arguments arguments = sort_arguments(words);
  Request request{.mpirun = is_program(PLENUM_MPIEXEC) ? PLENUM_MPIEXEC : "mpiexec",
                  .flags = arguments.launcher,
                  .program = arguments.program};
  bool print = false;

  app::CommandLine line("plenum-run", "Starts a Plenum job with the right flags for its MPI.");
  line.count("-n,--np", request.ranks, "How many ranks, servers and tracers included", 1, 1 << 24).required();
  line.flag("--survive", request.survive, "Go on when compute ranks are lost; adds survive=true to PLENUM_OPTIONS");
  line.count("--restarts", request.restarts,
             "Start the job again, at most so often, when it ends through a lost process or node", 0, 1'000'000);
  line.text("--trace", request.trace, "Trace the job to this directory, with the program's own MPI calls")
      .value_name("DIR");
  line.flag("--print,--dry-run", print, "Print the command, and start nothing");
  line.text("--mpirun", request.mpirun, "The launcher of the MPI that the program was built with").value_name("PATH");
  line.footer(
      "plenum-run [OPTIONS] [MPIRUN'S FLAGS] [--] PROGRAM [ARGUMENTS]\n\n"
      "The exit status is 0 only if the job succeeded. With --json the job's output goes to standard error.");

  std::vector<char*> argv{name};
  for (std::string& word : arguments.own) argv.push_back(word.data());
  return line.run(static_cast<int>(argv.size()), argv.data(), [&] { return launch(request, print, line.json()); });
}

}  // namespace
}  // namespace plenum::launcher

int main(int argc, char** argv) {
  using namespace plenum::launcher;
  if (argc > 2 && (argv[1] == supervise_flag || argv[1] == watch_flag))
    return supervise({argv + 2, argv + argc}, argv[1] == supervise_flag);
  return start_job(argv[0], {argv + 1, argv + argc});
}
