#include "daemon.hpp"

#include "bridge.hpp"
#include "dsm/common/job.hpp"
#include "dsm/startup/machine.hpp"
#include "sched/late/child.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/late/registry.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace plenum::worker {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
using dsm::Clock;

/// A shared file system sends no notice of new files.
constexpr timespec look_period{0, 100'000'000};
constexpr auto renewal_period = sched::Registry::listing_life / 6;

/// Millions of dependent multiply-adds a second, at best.
double measure_speed() {
  constexpr int steps = 1'000'000;
  double best = 0;
  volatile double seed = 1;
  for (int round = 0; round < 10; ++round) {
    const auto start = Clock::now();
    double x = seed;
    for (int step = 0; step < steps; ++step) x = x * 0.999 + 1;
    seed = x;
    best = std::max(best, steps / 1e6 / sched::in_seconds(Clock::now() - start));
  }
  return best;
}

sched::Listing describe_machine(const Terms& terms) {
  const dsm::Allotment allotment = dsm::find_allotment();
  const auto cores = static_cast<std::uint64_t>(std::max(1, allotment.cores));
  return {{terms.name, 0, measure_speed(), terms.labels}, cores, allotment.memory.front().bytes, sched::build_name()};
}

class Daemon {
 public:
  explicit Daemon(Terms terms)
      : terms_(std::move(terms)), registry_(terms_.registry), listing_(describe_machine(terms_)) {
    if (terms_.workers == 0) terms_.workers = listing_.cores;
    if (terms_.most_load < 0) terms_.most_load = static_cast<double>(listing_.cores);
    // The lock lasts as long as this process.
    const int lock = open((registry_.path() / (terms_.name + ".lock")).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw UsageError(fmt::format("a daemon called '{}' is running already: give another --name", terms_.name));
    }
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  /// The workers' jobs take their tasks back at once.
  ~Daemon() {
    registry_.withdraw(terms_.name);
    for (const pid_t agent : agents_) kill(agent, SIGTERM);
    for (const auto end = Clock::now() + 2s; !agents_.empty() && Clock::now() < end; std::this_thread::sleep_for(5ms)) {
      std::erase_if(agents_, base::has_ended);
    }
    std::ranges::for_each(agents_, base::end_group);
  }

  void run(const sigset_t& signals) {
    advertise();
    say(fmt::format("offers {} workers in {}", terms_.workers, registry_.path().string()));
    for (int signal = SIGCHLD; signal == SIGCHLD || signal < 0;
         signal = sigtimedwait(&signals, nullptr, &look_period)) {
      if (std::erase_if(agents_, base::has_ended) > 0) say("a worker has finished");
      try {
        look();
      } catch (const std::exception& error) {  // a shared disk may be away for a while
        if (std::exchange(trouble_, error.what()) != error.what()) say(trouble_);
      }
    }
    say("leaves");
  }

 private:
  void say(const std::string& text) const { fmt::print(stderr, "plenum-worker {}: {}\n", terms_.name, text); }

  void advertise() {
    listing_.machine.free = terms_.workers - agents_.size();
    registry_.advertise(listing_);
    renew_at_ = Clock::now() + renewal_period;
  }

  void look() {
    registry_.check();
    for (const fs::directory_entry& entry : fs::directory_iterator(registry_.path())) {
      const fs::path& file = entry.path();
      if (file.extension() == ".request" && file.filename().string().starts_with(terms_.name + "@")) answer(file);
    }
    if (listing_.machine.free != terms_.workers - agents_.size() || Clock::now() >= renew_at_) advertise();
  }

  void answer(const fs::path& file) {
    sched::Record reply;
    try {
      std::optional<sched::Record> request = sched::read_record(file);
      if (!request) return;
      if (!sched::is_own_file(file)) throw Error("others could have written the request");
      start_worker(*request);
      say(fmt::format("starts a worker for '{}'", (*request)["job"]));
      reply["accepted"] = "yes";
    } catch (const Error& error) {
      say(fmt::format("declines a request: {}", error.what()));
      reply["declined"] = error.what();
    }
    fs::remove_all(file);
    sched::write_record(fs::path(file).replace_extension(".reply"), reply);
  }

  /// Throws the reason to decline.
  void start_worker(sched::Record& request) {
    if (request["build"] != listing_.build) {
      throw Error(fmt::format("the job is for '{}', and this machine has '{}'", request["build"], listing_.build));
    }
    if (agents_.size() >= terms_.workers) throw Error("all its workers are busy");
    double load = 0;
    if (getloadavg(&load, 1) == 1 && load - static_cast<double>(agents_.size()) >= terms_.most_load) {
      throw Error(fmt::format("its load is {:.1f}, and its owner's limit is {:g}", load, terms_.most_load));
    }
    std::vector<std::string> arguments = plugins_for(request["plugin"]);
    arguments.insert(arguments.begin(), {"plenum-worker", "--agent"});
    agents_.push_back(sched::start_child("/proc/self/exe", arguments,
                                         {fmt::format("{}={}", server_variable, request["server"]),
                                          fmt::format("{}={}", port_variable, request["port"])}));
  }

  /// A job from a plugin gets that very code. One from a program is looked up by name in all of the owner's plugins.
  std::vector<std::string> plugins_for(const std::string& hash) const {
    if (hash.empty()) return terms_.plugins;
    for (const std::string& plugin : terms_.plugins) {
      if (sched::hash_of_file(plugin) == hash) return {plugin};
    }
    if (!terms_.allows_shipped_code)
      throw Error("it lacks the job's plugin, and was started without --allow-shipped-code");
    if (!sched::is_plain_name(hash) || !sched::is_own_file(registry_.plugin(hash)) ||
        sched::hash_of_file(registry_.plugin(hash)) != hash) {
      throw Error("the job's plugin in the registry is damaged or missing");
    }
    return {registry_.plugin(hash)};
  }

  Terms terms_;
  sched::Registry registry_;
  sched::Listing listing_;
  std::vector<pid_t> agents_;
  Clock::time_point renew_at_;
  std::string trouble_;
};

}  // namespace

void run_daemon(Terms terms) {
  if (!sched::can_use_daemons()) throw UsageError(sched::why_no_daemons);
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  if (terms.name.empty()) terms.name = host.data();
  std::vector<std::string> names = terms.labels;
  names.push_back(terms.name);
  for (const std::string& name : names) {
    if (sched::is_plain_name(name)) continue;
    throw UsageError(fmt::format("'{}' cannot be a name or a label: use letters, digits, '.', '_' and '-'", name));
  }
  for (std::string& plugin : terms.plugins) {
    if (!fs::is_regular_file(plugin)) throw UsageError(fmt::format("--plugin: there is no file '{}'", plugin));
    plugin = fs::absolute(plugin);
  }

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  Daemon(std::move(terms)).run(signals);
}

}  // namespace plenum::worker
