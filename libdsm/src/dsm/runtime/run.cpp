#include "base/arithmetic.hpp"
#include "base/background.hpp"
#include "dsm/port/guest.hpp"
#include "dsm/runtime/endings.hpp"
#include "dsm/runtime/launcher.hpp"

#include <plenum/dsm/runtime.hpp>
#include <plenum/error.hpp>

#include <fmt/format.h>

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <iostream>

namespace plenum {
namespace {

using dsm::Clock;
using namespace std::chrono_literals;

/// MPI_THREAD_MULTIPLE slows every MPI call, and only server threads need it. A server rank takes turns with its pulse.
int thread_level_for(std::string_view options) {
  try {
    if (dsm::read_settings(options, dsm::environment_options(), true).has_server_ranks()) return MPI_THREAD_SERIALIZED;
  } catch (const UsageError&) {  // reported once MPI runs, by one rank
  }
  return MPI_THREAD_MULTIPLE;
}

/// Describes the exception that is being handled.
dsm::message::Depart current_failure() {
  dsm::message::Depart failure{.how = dsm::Departure::failed, .status = 1};
  try {
    throw;
  } catch (const std::exception& error) {
    if (dynamic_cast<const UsageError*>(&error) != nullptr) failure.status = 2;
    failure.consequence = dynamic_cast<const RankLost*>(&error) != nullptr;
    failure.reason = error.what();
  } catch (...) {
    failure.reason = "an exception that is not a std::exception";
  }
  return failure;
}

constexpr const char* lost_output = "cannot write standard output, so some of it is missing";

void check_output() {
  if (std::cout.flush().bad() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error(lost_output);
}

dsm::message::Depart run_body(const std::shared_ptr<dsm::Process>& process, const std::function<void(Runtime&)>& body) {
  try {
    dsm::watch_for_endings(process);
    Runtime runtime = detail::Access::make<Runtime>(process);
    body(runtime);
    check_output();
    if (process->job().survive) dsm::announce(dsm::Stage::finished);
    return {};
  } catch (...) {
    dsm::message::Depart failure = current_failure();
    if (failure.consequence) dsm::announce(dsm::Stage::bereaved);
    // MPICH leaves standard output without a buffer, so the write itself may have thrown.
    if (std::ferror(stdout) != 0 && failure.reason.find("standard output") == std::string::npos)
      failure.reason += fmt::format("; {}", lost_output);
    const std::string prefix = fmt::format("rank {}: ", process->session()->self().rank);
    if (!failure.reason.starts_with(prefix)) failure.reason.insert(0, prefix);
    return failure;
  }
}

/// Under `survive`, sees to it that the process ends even if MPI_Finalize hangs, as it may after a loss, or if the
/// process is frozen, when its server no longer watches.
class LastResort {
 public:
  LastResort(int status, Clock::duration patience) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGKILL;
    const itimerspec when{{}, {std::chrono::ceil<std::chrono::seconds>(patience).count() + 2, 0}};
    has_timer_ = timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
    if (has_timer_) timer_settime(timer_, 0, &when, nullptr);
    thread_ = base::start_thread("plenum-finalize", [=](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_for(lock, stop, patience, [] { return false; });
      if (!stop.stop_requested()) dsm::exit_now(status);
    });
  }
  ~LastResort() {
    if (has_timer_) timer_delete(timer_);
  }
  LastResort(const LastResort&) = delete;
  LastResort& operator=(const LastResort&) = delete;

 private:
  timer_t timer_{};
  bool has_timer_ = false;
  std::jthread thread_;
};

int run_job(std::string_view options, const std::function<void(Runtime&)>& body, bool finalizes,
            base::Descriptor nursery) {
  const dsm::Supervisor supervisor{true};
  std::shared_ptr<dsm::Process> process;
  try {
    process = std::make_shared<dsm::Process>(MPI_COMM_WORLD, options, supervisor, std::move(nursery));
  } catch (const Error&) {
    const dsm::message::Depart failure = current_failure();
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) supervisor.report(failure.reason);
    if (finalizes) MPI_Finalize();
    return failure.status;
  }

  const dsm::Job& job = process->job();
  const dsm::message::Depart outcome = process->computes() ? run_body(process, body) : dsm::message::Depart{};
  process->leave(outcome);
  // After a failure the others may sit in MPI calls of their own. Leaving makes the launcher end them.
  const bool ends_job = outcome.status != 0 && !job.survive;
  if (!process->await_end(ends_job ? dsm::last_moment(job) : Clock::time_point::max())) {
    dsm::exit_now(std::max(outcome.status, process->status()));
  }
  const int status = std::max(outcome.status, process->status());
  std::optional<LastResort> last_resort;
  if (job.survive) last_resort.emplace(status, process->any_lost() ? 1s : std::max<Clock::duration>(job.lease, 2s));
  dsm::close_process(*process);
  if (!job.survive && process->any_lost()) dsm::exit_now(status);
  if (finalizes) MPI_Finalize();
  return status;
}

}  // namespace

int run(int argc, char** argv, const std::function<void(Runtime&)>& body) { return run(argc, argv, {}, body); }

int run(int argc, char** argv, std::string_view options, const std::function<void(Runtime&)>& body) {
  base::Descriptor nursery = dsm::start_nursery();
  int initialised = 0, finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  if (finalised != 0) {
    dsm::Supervisor{true}.report("MPI has ended and cannot start again; to run() twice, call MPI_Init_thread first");
    return 2;
  }
  if (initialised == 0) {
    const DefaultArithmetic arithmetic;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, thread_level_for(options), &provided);
  }
  return run_job(options, body, initialised == 0, std::move(nursery));
}

}  // namespace plenum
