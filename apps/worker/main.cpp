// plenum-worker: a daemon that lends its machine to running jobs.

#include "bridge.hpp"
#include "common/command_line.hpp"
#include "common/json.hpp"
#include "daemon.hpp"
#include "sched/late/late_worker.hpp"
#include "sched/late/registry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace plenum::worker {
namespace {

void list_machines(const std::string& directory, bool json) {
  const sched::Registry registry(directory);
  std::vector<std::string> warnings;
  app::Json machines = app::Json::array();
  constexpr std::string_view row = "{:<20} {:>5} {:>5} {:>10} {:>6}  {:<26} {}\n";
  if (!json) fmt::print(row, "machine", "free", "cores", "memory GiB", "speed", "build", "labels");
  for (const auto& [machine, cores, memory, build] : registry.list(warnings)) {
    machines.push(app::Json::object({{"name", machine.name},
                                     {"free", machine.free},
                                     {"cores", cores},
                                     {"memory", memory},
                                     {"speed", machine.speed},
                                     {"build", build},
                                     {"labels", machine.labels}}));
    if (!json)
      fmt::print(row, machine.name, machine.free, cores, (memory + (1 << 29)) >> 30, machine.speed, build,
                 fmt::join(machine.labels, ","));
  }
  for (const std::string& warning : warnings) fmt::print(stderr, "plenum-worker: {}\n", warning);
  if (json) app::Json::object({{"registry", registry.path().string()}, {"machines", machines}}).print();
}

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::string all = fmt::format("{}", fmt::join(lists, " "));
  std::ranges::replace(all, ',', ' ');
  std::istringstream stream(all);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

/// The roles in which the library and the daemon start this program.
void take_role(const std::vector<std::string>& words) {
  if (words.size() == 3 && words[0] == "--gateway") be_gateway(words[1], words[2]);
  if (!words.empty() && words[0] == "--agent") be_agent({words.begin() + 1, words.end()});
  if (!words.empty() && words[0] == "--compute") sched::be_late_worker({words.begin() + 1, words.end()});
}

}  // namespace
}  // namespace plenum::worker

int main(int argc, char** argv) {
  using namespace plenum;
  worker::take_role({argv + 1, argv + argc});
  worker::Terms terms;
  std::string command = "serve";
  app::CommandLine line("plenum-worker", "Lends this machine to running Plenum jobs, or lists the machines that do.");
  line.choice("command", command, {"serve", "list"}, "Sleep until a job asks for workers, or show the registry");
  line.text("--registry", terms.registry, "The shared directory (default: $PLENUM_REGISTRY, or ~/.plenum/registry)")
      .value_name("DIR");
  line.text("--name", terms.name, "This machine's name in the registry (default: the host name)");
  line.count("--workers", terms.workers, "The most workers at a time; 0 for one on each core", 0, 4096);
  line.number("--max-load", terms.most_load,
              "Decline from this load average, its own workers aside; -1 for the number of cores", -1);
  line.texts("--label", terms.labels, "Labels that jobs may ask for, such as gpu");
  line.texts("--plugin", terms.plugins, "Plugins with jobs that this machine may run").value_name("FILE");
  line.flag("--allow-shipped-code", terms.allows_shipped_code, "Also run plugins that jobs put in the registry");
  return line.run(argc, argv, [&] {
    terms.labels = worker::split_at_commas(terms.labels);
    command == "list" ? worker::list_machines(terms.registry, line.json()) : worker::run_daemon(terms);
    return app::success;
  });
}
