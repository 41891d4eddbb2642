#include "daemon.hpp"

#include "base/options.hpp"
#include "base/process.hpp"
#include "dsm/common/job.hpp"
#include "dsm/startup/machine.hpp"
#include "sched/late/keeper.hpp"
#include "sched/late/registry.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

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

sched::Listing describe_machine(const sched::Terms& terms) {
  const dsm::Allotment allotment = dsm::find_allotment();
  const auto cores = static_cast<std::uint64_t>(std::max(1, allotment.cores));
  return {{terms.name, 0, measure_speed(), terms.labels}, cores, allotment.memory.front().bytes, sched::build_name()};
}

class Daemon {
 public:
  explicit Daemon(Offer offer)
      : offer_(std::move(offer)), terms_(offer_.terms), registry_(offer_.registry), listing_(describe_machine(terms_)) {
    if (offer_.most_load < 0) offer_.most_load = static_cast<double>(listing_.cores);
    lock_ = base::Descriptor(
        open((registry_.path() / (terms_.name + ".lock")).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw UsageError(fmt::format("a daemon called '{}' is running already: give another --name", terms_.name));
    }
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  /// The workers' jobs take their tasks back at once.
  ~Daemon() {
    registry_.withdraw(terms_.name);
    call_off(keepers_);
  }

  void run(const sigset_t& signals) {
    advertise();
    terms_.say(fmt::format("offers {} workers in {}", offer_.workers, registry_.path().string()));
    for (int signal = SIGCHLD; signal == SIGCHLD || signal < 0;
         signal = sigtimedwait(&signals, nullptr, &look_period)) {
      if (std::erase_if(keepers_, base::has_ended) > 0) terms_.say("a worker has finished");
      try {
        look();
      } catch (const std::exception& error) {  // a shared disk may be away for a while
        if (std::exchange(trouble_, error.what()) != error.what()) terms_.say(trouble_);
      }
    }
    terms_.say("leaves");
  }

 private:
  void advertise() {
    listing_.machine.free = offer_.workers - keepers_.size();
    registry_.advertise(listing_);
    renew_at_ = Clock::now() + renewal_period;
  }

  void look() {
    registry_.check();
    for (const fs::directory_entry& entry : fs::directory_iterator(registry_.path())) {
      const fs::path& file = entry.path();
      if (file.extension() == ".request" && file.filename().string().starts_with(terms_.name + "@")) answer(file);
    }
    if (listing_.machine.free != offer_.workers - keepers_.size() || Clock::now() >= renew_at_) advertise();
  }

  void answer(const fs::path& file) {
    sched::Record reply;
    try {
      if (!fs::is_regular_file(fs::symlink_status(file))) return;
      std::optional<sched::Record> request = sched::read_private_record(file);
      if (!request) return;
      start_worker(*request);
      terms_.say(fmt::format("starts a worker for '{}'", (*request)["job"]));
      reply["accepted"] = "yes";
    } catch (const Error& error) {
      terms_.say(fmt::format("declines a request: {}", error.what()));
      reply["declined"] = error.what();
    }
    // The job removes its request and then the reply, so one that finds the request gone has to remove its own.
    const fs::path answer = fs::path(file).replace_extension(".reply");
    try {
      sched::write_record(answer, reply);
    } catch (const Error& error) {
      terms_.say(fmt::format("cannot reply: {}", error.what()));
    }
    if (!fs::remove(file)) fs::remove(answer);
  }

  /// Throws the reason to decline. The worker itself sees to the job's code.
  void start_worker(sched::Record& request) {
    if (request["protocol"] != std::to_string(sched::protocol_version)) {
      throw Error(fmt::format("the job speaks protocol '{}', and this machine, with {}, speaks {}", request["protocol"],
                              listing_.build, sched::protocol_version));
    }
    if (keepers_.size() >= offer_.workers) throw Error("all its workers are busy");
    double load = 0;
    if (getloadavg(&load, 1) == 1 && load - static_cast<double>(keepers_.size()) >= offer_.most_load) {
      throw Error(fmt::format("its load is {:.1f}, and its owner's limit is {:g}", load, offer_.most_load));
    }
    const auto guest = static_cast<int>(base::parse_count(request["guest"], 0, std::numeric_limits<int>::max()));
    keepers_.push_back(
        sched::start_keeper({sched::ticket_in(request), guest}, terms_, [this] { lock_ = base::Descriptor(); }));
  }

  Offer offer_;
  const sched::Terms& terms_;
  base::Descriptor lock_;
  sched::Registry registry_;
  sched::Listing listing_;
  std::vector<pid_t> keepers_;
  Clock::time_point renew_at_;
  std::string trouble_;
};

}  // namespace

void run_daemon(Offer offer) {
  const sigset_t signals = block_signals();
  Daemon(std::move(offer)).run(signals);
}

}  // namespace plenum::worker
