#include "restarts.hpp"

#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::launcher {
namespace {

/// For a launcher to start a process on a host that is well.
constexpr const char* probe_seconds = "20";
/// What each process of a probe prints, since Open MPI 5 can exit with 0 although a host has failed.
constexpr const char* answer = "plenum-run-is-here";

Request on_hosts(Request request, const Hosts& hosts) {
  Words places;
  request.ranks = 0;
  for (const auto& [host, ranks] : hosts) {
    places.push_back(fmt::format("{}:{}", host, ranks));
    request.ranks += ranks;
  }
  request.flags = without_hosts(request.flags);
  request.flags.insert(request.flags.end(), {"-host", fmt::format("{}", fmt::join(places, ","))});
  return request;
}

/// Adds those on which the launcher cannot start a process. It tries all at once, and then each half.
void find_unreachable(const Request& job, const Hosts& hosts, std::set<std::string>& gone) {
  if (hosts.empty()) return;
  Request probe = on_hosts({.mpirun = job.mpirun, .flags = job.flags, .program = {"echo", answer}}, hosts);
  Words words = command_for(probe).words;
  words.insert(words.begin(), {"timeout", "-s", "KILL", probe_seconds});
  const std::string output = output_of(words).value_or("");
  std::uint64_t answers = 0;
  for (std::size_t at = 0; (at = output.find(answer, at)) != std::string::npos; ++at) ++answers;
  if (answers >= probe.ranks) return;
  if (hosts.size() == 1) return static_cast<void>(gone.insert(hosts.begin()->first));
  const auto middle = std::next(hosts.begin(), std::ssize(hosts) / 2);
  find_unreachable(job, {hosts.begin(), middle}, gone);
  find_unreachable(job, {middle, hosts.end()}, gone);
}

std::uint64_t ranks_on(const Hosts& hosts) {
  std::uint64_t ranks = 0;
  for (const auto& entry : hosts) ranks += entry.second;
  return ranks;
}

}  // namespace

History run_with_restarts(Request request, const Command& first, bool quiet_output) {
  History history{run_job(request, first, quiet_output)};
  for (Hosts hosts; history.restarts < request.restarts; ++history.restarts) {
    const Result& last = history.last;
    if (last.status == 0 || last.was_interrupted) break;
    if (hosts.empty() || ranks_on(last.hosts) == request.ranks) hosts = last.hosts;
    std::set<std::string> gone = last.gone_hosts;
    const auto drop_gone = [&] { std::erase_if(hosts, [&](const auto& entry) { return gone.contains(entry.first); }); };
    drop_gone();
    // Ranks can fail over a lost node before anything else has told of it.
    if (hosts.size() > 1 || !last.is_own_fault) find_unreachable(request, hosts, gone);
    drop_gone();
    if ((last.is_own_fault && gone.empty()) || hosts.empty()) break;

    if (!gone.empty()) request = on_hosts(request, hosts);
    request.is_restart = true;
    fmt::print(stderr, "plenum-run: the job has lost {}; starting it again on {} rank(s), for restart {} of {}\n",
               gone.empty() ? "a process" : fmt::format("{}", fmt::join(gone, ", ")), request.ranks,
               history.restarts + 1, request.restarts);
    history.last = run_job(request, command_for(request), quiet_output);
  }
  return history;
}

}  // namespace plenum::launcher
