#include "offer.hpp"

#include "base/process.hpp"
#include "dsm/startup/machine.hpp"
#include "farm/late.hpp"
#include "farm/run/environment.hpp"
#include "sched/late/keeper.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <thread>

namespace plenum::worker {

void complete(Offer& offer) {
  sched::Terms& terms = offer.terms;
  if (terms.name.empty()) terms.name = farm::host_name();
  if (offer.workers == 0) offer.workers = std::max(1, dsm::find_allotment().cores);
  if (terms.labels.size() > sched::Hello::most_labels)
    throw UsageError(fmt::format("a machine has at most {} labels", sched::Hello::most_labels));
  std::vector<std::string> names = terms.labels;
  names.push_back(terms.name);
  for (const std::string& name : names) {
    if (sched::is_plain_name(name)) continue;
    throw UsageError(fmt::format("'{}' cannot be a name or a label: use letters, digits, '.', '_' and '-'", name));
  }
  for (std::string& plugin : terms.plugins) {
    if (!std::filesystem::is_regular_file(plugin))
      throw UsageError(fmt::format("--plugin: there is no file '{}'", plugin));
    plugin = std::filesystem::absolute(plugin);
  }
}

sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void call_off(std::vector<pid_t>& keepers) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  for (const pid_t keeper : keepers) kill(keeper, SIGTERM);
  for (const auto end = Clock::now() + 2s; !keepers.empty() && Clock::now() < end; std::this_thread::sleep_for(2ms))
    std::erase_if(keepers, base::has_ended);
}

bool join(const std::string& invitation, const Offer& offer) {
  const sched::Ticket ticket = sched::read_invitation(invitation);
  const sigset_t signals = block_signals();
  std::vector<pid_t> keepers;
  for (sched::Terms terms = offer.terms; keepers.size() < offer.workers; terms.is_quiet = true) {
    keepers.push_back(sched::start_keeper({ticket}, terms, [&] {
      if (offer.allows_commands) farm::offer_to_run_commands(keepers.size());
    }));
  }
  std::size_t failed = 0;
  while (!keepers.empty()) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal == SIGTERM || signal == SIGINT) break;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
      failed += std::erase(keepers, ended) > 0 && status != 0 ? 1 : 0;
  }
  call_off(keepers);
  if (failed > 0 && offer.workers > 1)
    offer.terms.say(fmt::format("{} of {} workers have given up", failed, offer.workers));
  return failed == 0;
}

}  // namespace plenum::worker
