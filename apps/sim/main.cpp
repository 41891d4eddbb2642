// plenum-sim: the pool's broker with thousands of simulated workers.

#include "base/options.hpp"
#include "base/process.hpp"
#include "common/command_line.hpp"
#include "common/json.hpp"
#include "simulation.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>

namespace plenum::sim {
namespace {

/// Past this, a double cannot count SimGrid's time in nanoseconds.
constexpr double longest_run = 1e6;

/// Simulates in a child process, since SimGrid runs once in each, and aborts on some faults in a platform.
Measurements measure(const Experiment& experiment) {
  struct Reply {
    Measurements measurements;
    std::array<char, 1024> error;
  };
  void* page = mmap(nullptr, sizeof(Reply), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw ResourceError("out of memory");
  const auto unmap = [](Reply* mapped) { munmap(mapped, sizeof *mapped); };
  const std::unique_ptr<Reply, decltype(unmap)> reply(static_cast<Reply*>(page));

  const pid_t child = base::fork_process();
  if (child == 0) {
    try {
      simulate(experiment, [&](const Measurements& measurements) {
        reply->measurements = measurements;
        _exit(app::success);
      });
    } catch (const std::exception& error) {
      std::string_view(error.what()).copy(reply->error.data(), reply->error.size() - 1);
    }
    _exit(app::failure);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status == 0) return reply->measurements;
  if (reply->error[0] != 0) throw UsageError(reply->error.data());
  throw Error(experiment.platform.empty() ? "SimGrid stopped before the run had finished"
                                          : "SimGrid stopped before the run had finished: check the platform's routes");
}

void report(Experiment experiment, bool compare, bool json) {
  std::vector<sched::Policy> policies{experiment.pool.policy};
  if (compare) {
    policies.clear();
    while (policies.size() < sched::policy_names.size()) policies.push_back(sched::Policy(policies.size()));
  }
  app::Json rows = app::Json::array();
  for (const sched::Policy policy : policies) {
    experiment.pool.policy = policy;
    const Measurements m = measure(experiment);
    const std::string_view name = sched::policy_names.at(static_cast<std::size_t>(policy));
    rows.push(app::Json::object({{"policy", name},
                                 {"completed", m.completed},
                                 {"failed", m.failed},
                                 {"chunks", m.chunks},
                                 {"duplicates", m.duplicates},
                                 {"efficiency", m.efficiency},
                                 {"seconds", m.seconds},
                                 {"workers_lost", m.lost},
                                 {"workers_joined", m.joined},
                                 {"messages", m.messages},
                                 {"broker_load", m.broker_load}}));
    if (json) continue;
    if (policy == policies.front()) {
      fmt::print("{:<10} {:>11} {:>10} {:>11} {:>9} {:>10} {:>6} {:>6} {:>11}\n", "policy", "simulated s", "efficiency",
                 "completed", "chunks", "duplicates", "lost", "joined", "broker load");
    }
    fmt::print("{:<10} {:>11.4f} {:>9.1f}% {:>11} {:>9} {:>10} {:>6} {:>6} {:>10.1f}%\n", name, m.seconds,
               100 * m.efficiency, m.completed, m.chunks, m.duplicates, m.lost, m.joined, 100 * m.broker_load);
  }
  if (json) (compare ? app::Json::object({{"policies", rows}}) : rows.items().front()).print();
}

void check(const Experiment& experiment) {
  if (experiment.lose >= 1) throw UsageError("--lose must be below 1: a run needs one worker that lives");
  if (experiment.pool.task_timeout.count() != 0) throw UsageError("--pool: task_timeout is not simulated");
  if (static_cast<double>(experiment.tasks) * experiment.task_time / static_cast<double>(experiment.workers) >
      longest_run) {
    throw UsageError(
        fmt::format("the run would take over {:.0f} simulated seconds: use fewer or shorter tasks", longest_run));
  }
  if (!experiment.platform.empty() && !std::filesystem::is_regular_file(experiment.platform)) {
    throw UsageError(fmt::format("--platform: there is no file '{}'", experiment.platform));
  }
}

}  // namespace
}  // namespace plenum::sim

int main(int argc, char** argv) {
  using namespace plenum;
  sim::Experiment experiment;
  bool compare = false;
  app::CommandLine line("plenum-sim", "Runs the pool's real broker with simulated workers, on SimGrid.");
  const auto duration = [&line](const std::string& name, double& seconds, const std::string& help) {
    const auto parse = [&seconds](const std::string& text) { seconds = sched::in_seconds(base::parse_duration(text)); };
    return line.parsed(name, parse, fmt::format("{} (default: {:g}s)", help, seconds)).value_name("TIME");
  };
  line.count("--workers", experiment.workers, "Workers at the start", 1, 100'000);
  line.count("--tasks", experiment.tasks, "Tasks of the for_each", 0, 1'000'000'000);
  duration("--task-time", experiment.task_time, "Mean time of a task");
  line.parsed(
          "--pool",
          [&](const std::string& text) { experiment.pool = sched::parse_settings("duplicates=true, " + text); },
          "The pool's options, such as policy=guided")
      .value_name("OPTIONS");
  line.flag("--compare", compare, "Simulate every policy, in one table");
  line.number("--lose", experiment.lose, "Fraction of the workers that fall silent during the run", 0, 1);
  duration("--lease", experiment.lease, "Time until a loss is detected");
  line.count("--joins", experiment.joiners, "Further workers that arrive during the run", 0, 100'000);
  line.number("--task-spread", experiment.task_spread, "Standard deviation of task times over their mean", 0, 10);
  line.number("--speed-spread", experiment.speed_spread, "Highest worker speed over the lowest", 1, 1000);
  line.count("--seed", experiment.seed, "Decides speeds, task times, losses and arrivals");
  const auto latency = duration("--latency", experiment.latency, "One way between a worker and the broker");
  duration("--message-cost", experiment.message_cost, "The broker's time for each message in or out");
  line.flag("--shared-cores", experiment.shares_cores,
            "The broker has no core of its own, and takes that time from the workers");
  line.text("--platform", experiment.platform, "A SimGrid platform file; the broker gets its first host by name")
      .value_name("FILE")
      .excludes(latency);
  return line.run(argc, argv, [&] {
    sim::check(experiment);
    sim::report(experiment, compare, line.json());
    return app::success;
  });
}
