#include "farm/alone.hpp"

#include "farm/office/office.hpp"
#include "farm/run/cores.hpp"
#include "farm/run/environment.hpp"
#include "farm/run/keeper.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace plenum::farm {
namespace {

/// As the pool's `attempts`.
constexpr int most_deaths = 3;

/// The cores of each slot, or none if commands are not bound.
std::vector<Processors> shares_of(const Machine& machine, const Settings& settings) {
  const std::vector<Processors> cores = cores_within(machine.cores(), machine.binding());
  if (settings.cores > cores.size()) {
    throw UsageError(fmt::format("--cores is {}, but this process may use only {} core{}", settings.cores, cores.size(),
                                 cores.size() == 1 ? "" : "s"));
  }
  return share_cores(cores, std::vector(settings.jobs != 0 ? settings.jobs : cores.size(), machine.binding()),
                     settings.cores);
}

/// Hands the tasks in order to keepers of this process, in place of a pool.
class LocalFarm {
 public:
  explicit LocalFarm(const Settings& settings)
      : machine_(settings.cores != 0 ? std::make_optional<Machine>() : std::nullopt),
        shares_(machine_ ? shares_of(*machine_, settings) : std::vector<Processors>()),
        wanted_(machine_ ? shares_.size() : count_slots(settings)),
        office_(settings, read_input(settings), std::bind_front(&LocalFarm::send, this)),
        slots_(std::min<std::uint64_t>(wanted_, office_.tasks())) {
    if (wanted_ < settings.jobs)
      fmt::print(stderr, "plenum-farm: the cores suffice for {} at once, not {}\n", wanted_, settings.jobs);
  }

  Verdict run() {
    for (std::vector<pollfd> sources; hand_out(); sources.clear()) {
      for (const Slot& slot : slots_) sources.push_back({slot.keeper ? slot.keeper->descriptor() : -1, POLLIN, 0});
      office_.wait(sources);
      for (std::size_t index = 0; index < slots_.size(); ++index) {
        if (sources[index].revents != 0) hear(index);
      }
    }
    slots_.clear();
    return office_.conclude();
  }

 private:
  struct Slot {
    std::unique_ptr<Keeper> keeper;
    std::optional<std::uint64_t> task;
    int deaths = 0;  // of keepers, in that task
  };

  /// Returns whether any slot is busy.
  bool hand_out() {
    bool busy = false;
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      Slot& slot = slots_[index];
      if (!slot.task && next_ < office_.tasks() && !office_.is_stopped()) {
        slot.deaths = 0;
        claim(index, next_++);
      }
      busy |= slot.task.has_value();
    }
    return busy;
  }

  void claim(std::size_t index, std::uint64_t task) {
    Slot& slot = slots_[index];
    if (!slot.keeper) {
      slot.keeper = std::make_unique<Keeper>(office_.lock());
      if (machine_) machine_->bind(slot.keeper->pid(), shares_[index]);
      slot.keeper->set_up(environment_, index);
    }
    slot.task = task;
    office_.receive(static_cast<int>(index), {ToClerk::Kind::claim, task});
  }

  void send(int worker, const ToWorker& message) {
    Slot& slot = slots_[worker];
    message.kind == ToWorker::Kind::done ? slot.task.reset() : slot.keeper->send(message);
  }

  void hear(std::size_t index) {
    Slot& slot = slots_[index];
    const int worker = static_cast<int>(index);
    if (const auto bytes = slot.keeper->receive()) return office_.receive(worker, unpacked<ToClerk>(*bytes));

    slot.keeper.reset();
    std::vector<pid_t> living;
    for (const Slot& other : slots_) {
      if (other.keeper) living.push_back(other.keeper->pid());
    }
    kill_orphans(living);
    office_.receive(worker, {ToClerk::Kind::lost});
    const auto task = std::exchange(slot.task, std::nullopt);
    if (task && ++slot.deaths < most_deaths && !office_.is_stopped()) claim(index, *task);
  }

  const Words environment_ = without_launcher(own_environment());
  std::optional<Machine> machine_;
  std::vector<Processors> shares_;
  std::size_t wanted_;
  Office office_;
  std::vector<Slot> slots_;
  std::uint64_t next_ = 0;
};

}  // namespace

std::size_t count_slots(const Settings& settings) {
  if (settings.cores != 0) return shares_of(Machine(), settings).size();
  if (settings.jobs == 0) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return std::max(std::thread::hardware_concurrency(), 1U);
  }
  constexpr std::uint64_t other_files = 24;
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0 && settings.jobs + other_files > files.rlim_cur) {
    throw UsageError(fmt::format("-j {} needs {} open files: raise ulimit -n, which allows {}", settings.jobs,
                                 settings.jobs + other_files, files.rlim_cur));
  }
  return settings.jobs;
}

int run_alone(const Settings& settings) {
  const Verdict verdict = LocalFarm(settings).run();
  if (verdict.status != 0 && StopSignals().await_writable(STDERR_FILENO))
    std::fputs(fmt::format("plenum-farm: {}\n", verdict.reason).c_str(), stderr);
  return verdict.status;
}

}  // namespace plenum::farm
