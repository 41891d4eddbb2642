#include "dsm/runtime/endings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <mutex>

namespace plenum::dsm {
namespace {

/// Fails the ranks that are open when it is destroyed. An exit handler would come too early: the program's own
/// handlers and destructors may yet close them.
class ExitWatch {
 public:
  ExitWatch() = default;
  ExitWatch(const ExitWatch&) = delete;
  ExitWatch& operator=(const ExitWatch&) = delete;
  ~ExitWatch() {
    if (owner_ != getpid()) return;  // a child of fork() is no rank
    for (const auto& entry : watched_) {
      const std::shared_ptr<Process> process = entry.lock();
      if (!process || process->is_closed()) continue;
      const int rank = process->session()->self().rank;
      const std::string reason = fmt::format("rank {} called exit before it had closed its runtime", rank);
      process->leave({.how = Departure::failed, .status = 1, .reason = reason, .exits = true});
      process->await_end(last_moment(process->job()));
      // MPICH gives the job the status of the first rank to end. In glibc a second exit runs the handlers that remain.
      on_exit(
          [](int status, void*) {
            if (status == 0) std::exit(1);
          },
          nullptr);
    }
  }

  void add(const std::shared_ptr<Process>& process) {
    const std::scoped_lock lock(mutex_);
    owner_ = getpid();
    std::erase_if(watched_, [](const auto& entry) { return entry.expired(); });
    watched_.push_back(process);
  }

 private:
  std::mutex mutex_;
  pid_t owner_ = 0;
  std::vector<std::weak_ptr<Process>> watched_;
};

// Made first, and so destroyed last, in a static link too.
[[gnu::init_priority(101)]] ExitWatch exit_watch;

int close_at_finalize(MPI_Comm, int, void* attribute, void*) {
  const std::unique_ptr<std::shared_ptr<Process>> process(static_cast<std::shared_ptr<Process>*>(attribute));
  (*process)->finalize_key = MPI_KEYVAL_INVALID;
  (*process)->close();
  return MPI_SUCCESS;
}

}  // namespace

/// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. This one also keeps a failed rank's server thread
/// at work until then, so that the other ranks hear of the failure.
void watch_for_endings(const std::shared_ptr<Process>& process) {
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_at_finalize, &process->finalize_key, nullptr));
  check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, process->finalize_key, new std::shared_ptr<Process>(process)));
  if (!process->job().survive) exit_watch.add(process);  // otherwise an exit is a loss like any other
}

void close_process(Process& process) {
  int key = process.finalize_key;
  process.close();
  if (key == MPI_KEYVAL_INVALID) return;
  MPI_Comm_delete_attr(MPI_COMM_SELF, key);
  MPI_Comm_free_keyval(&key);
}

Clock::time_point last_moment(const Job& job) {
  return Clock::now() + std::min<Clock::duration>(std::chrono::seconds(2), job.lease / 2);
}

}  // namespace plenum::dsm
