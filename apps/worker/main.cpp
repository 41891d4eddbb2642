// plenum-worker: lends its machine to the job of an invitation, or as a daemon to those that ask.

#include "base/options.hpp"
#include "common/command_line.hpp"
#include "common/json.hpp"
#include "daemon.hpp"
#include "sched/late/nursery.hpp"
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

}  // namespace
}  // namespace plenum::worker

int main(int argc, char** argv) {
  using namespace plenum;
  if (argc == 2 && std::string_view(argv[1]) == sched::nursery_flag) sched::be_nursery();
  worker::Offer offer;
  sched::Terms& terms = offer.terms;
  std::string command = "serve", invitation;
  app::CommandLine line("plenum-worker", "Lends this machine to running Plenum jobs, or lists the machines that do.");
  line.choice("command", command, {"serve", "list"}, "Sleep until a job asks for workers, or show the registry");
  const app::Option join =
      line.text("--join", invitation, "Serve the job that wrote this invitation, with its option invite=FILE")
          .value_name("FILE");
  line.text("--registry", offer.registry, "The shared directory (default: $PLENUM_REGISTRY, or ~/.plenum/registry)")
      .value_name("DIR")
      .excludes(join);
  line.text("--name", terms.name, "This machine's name (default: the host name)");
  line.count("--workers", offer.workers, "The most workers at a time; 0 for one on each core", 0, 4096);
  line.number("--max-load", offer.most_load,
              "Decline from this load average, its own workers aside; -1 for the number of cores", -1)
      .excludes(join);
  line.texts("--label", terms.labels, "Labels that jobs may ask for, such as gpu");
  line.texts("--plugin", terms.plugins, "Plugins with jobs that this machine may run").value_name("FILE");
  line.flag("--allow-shipped-code", terms.allows_shipped_code, "Also run plugins that jobs send");
  line.flag("--allow-commands", offer.allows_commands, "Run the commands of a plenum-farm").needs(join);
  line.parsed(
          "--patience", [&](const std::string& text) { terms.patience = base::parse_duration(text); },
          "How long a worker tries to reach a job that it has lost (default: 1min)")
      .value_name("TIME");
  return line.run(argc, argv, [&] {
    terms.labels = worker::split_at_commas(terms.labels);
    if (command == "list" && join.given()) throw UsageError("list shows the registry: leave out --join");
    if (command == "serve") worker::complete(offer);
    if (join.given()) return worker::join(invitation, offer) ? app::success : app::failure;
    command == "list" ? worker::list_machines(offer.registry, line.json()) : worker::run_daemon(offer);
    return app::success;
  });
}
