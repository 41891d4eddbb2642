#include "job.hpp"

#include "base/file.hpp"
#include "dsm/common/notices.hpp"
#include "supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <utility>

namespace plenum::launcher {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// After a fatal report, lets the rank that knows the cause print it.
constexpr auto last_words = 1s;
/// For mpirun to end once it has been asked to, or once its ranks have: after a loss it may never notice that.
constexpr auto grace = 3s;
/// For a job to save its state. Slurm follows SIGTERM with SIGKILL after 30 s.
constexpr auto time_to_save = 25s;

/// Whether a slow reader, such as a pager, may be what keeps mpirun from ending.
bool output_is_backed_up() {
  struct stat file {};
  int unread = 0;
  if (fstat(STDOUT_FILENO, &file) == 0 && S_ISFIFO(file.st_mode)) ioctl(STDOUT_FILENO, FIONREAD, &unread);
  pollfd output{STDOUT_FILENO, POLLOUT, 0};
  poll(&output, 1, 0);
  return output.revents == 0 || (output.revents == POLLOUT && unread > PIPE_BUF);
}

/// mpirun ignores a failed write, such as to a full disk. A pipe or a terminal may block instead, and is left to it.
bool output_can_fill_up() {
  struct stat file {};
  return fstat(STDOUT_FILENO, &file) == 0 && !S_ISFIFO(file.st_mode) && !S_ISSOCK(file.st_mode) &&
         isatty(STDOUT_FILENO) == 0;
}

std::array<int, 2> pipe_if(bool wanted) {
  std::array<int, 2> ends{-1, -1};
  if (wanted && pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  return ends;
}

/// Closes the pipe at its end.
std::string read_from(int& pipe) {
  std::array<char, 65536> block{};
  const ssize_t size = read(pipe, block.data(), block.size());
  if (size > 0) return {block.data(), static_cast<std::size_t>(size)};
  close(std::exchange(pipe, -1));
  return {};
}

class Job {
 public:
  Job(const Request& request, const Command& command, bool quiet_output)
      : request_(request),
        is_supervised_(command.is_supervised),
        keeps_state_(command.keeps_state()),
        reports_(request.survive) {
    Words words = command.words;
    if (!command.options.empty()) setenv("PLENUM_OPTIONS", command.options.c_str(), 1);
    const auto errors = pipe_if(is_supervised_ || keeps_state_),
               output = pipe_if(!quiet_output && output_can_fill_up());
    if (request.survive) setenv("UCX_LOG_FILE", "stderr", 0);  // or it reports a lost rank in the program's output
    const auto tell_ranks = [&](const char* variable) {
      setenv(variable, "1", 1);
      if (command.is_open_mpi) words.insert(words.begin() + 1, {"-x", variable});
    };
    if (is_supervised_) tell_ranks(wants_reports);
    if (request.is_restart) tell_ranks(dsm::notice::restart_variable);
    const sigset_t signals = block_signals(std::array{SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ});
    signals_ = base::Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
    if (!signals_) throw std::system_error(errno, std::generic_category(), "signalfd");
    adopt_orphans();
    mpirun_ = start(words, SIGTERM, quiet_output ? STDERR_FILENO : output[1], errors[1]);
    errors_ = errors[0];
    output_ = output[0];
    for (const int end : {errors[1], output[1]}) {
      if (end >= 0) close(end);
    }
  }

  Result finish() {
    while (!status_) wait();
    end_descendants();
    while (errors_ >= 0) reports_.read(read_from(errors_));
    while (output_ >= 0) pass_output_on();

    Result& result = reports_.result;
    const auto fail = [&](const std::string& reason) {
      reports_.explain(reason);
      if (result.status == 0) result.status = 1;
    };
    std::ranges::sort(result.lost);
    result.was_interrupted = interrupted_ != 0;
    if (was_stopped_when_saved_ && reports_.has_finished) {
      result.status = 0;  // its state is gone, so a failure would have it run again from the start
      return result;
    }
    if (interrupted_ != 0 && !(is_saving_ && *status_ == 0)) result.status = 128 + interrupted_;
    // Once ranks have reported, they know better than mpirun.
    if (result.status == 0 && (!request_.survive || reports_.count < request_.ranks)) result.status = *status_;
    if (result.status == 0 && stopping_ && reports_.count < request_.ranks) result.status = 1;
    if (result.status == 0 && is_supervised_ && !request_.survive && reports_.count < request_.ranks)
      fail(fmt::format("{} rank(s) were lost, or never started", request_.ranks - reports_.count));
    if (reports_.unmet) fail("a rank was lost after its last pool run or survivors(), so its work may be missing");
    if (result.status == 0 && request_.survive && reports_.succeeded == 0)
      fail("no compute rank reported on standard error that it had finished");
    return result;
  }

 private:
  void wait() {
    std::array<pollfd, 3> sources{{{signals_.get(), POLLIN, 0}, {errors_, POLLIN, 0}, {output_, POLLIN, 0}}};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_.value_or(Clock::now()) - Clock::now());
    poll(sources.data(), sources.size(), deadline_ ? std::max<int>(left.count(), 0) : -1);
    if (sources[2].revents != 0) pass_output_on();
    if (sources[1].revents != 0) reports_.read(read_from(errors_));
    if (sources[0].revents != 0) read_signal();
    if (status_) return;
    if (is_saving_ && reports_.has_saved && !reports_.has_finished) {
      was_stopped_when_saved_ = true;
      stop(true);
    }
    if (!stopping_ && reports_.has_silence && request_.restarts > 0) stop(true);
    if (deadline_ && Clock::now() >= *deadline_) {
      deadline_.reset();
      if (stopping_ || is_saving_ || reports_.fatal || !output_is_backed_up()) stop(true);
    }
    if (!deadline_ && reports_.fatal) deadline_ = Clock::now() + last_words;
    if (!deadline_ && reports_.count == request_.ranks) deadline_ = Clock::now() + grace;
  }

  /// A failure stays on the stream, where the command line finds it.
  void pass_output_on() {
    const std::string text = read_from(output_);
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }

  void read_signal() {
    signalfd_siginfo info{};
    if (read(signals_.get(), &info, sizeof info) != sizeof info) return;
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == SIGPIPE || signal == SIGXFSZ) return;
    // A signal from the terminal has reached mpirun too.
    const bool is_news = info.ssi_code != SI_KERNEL;
    if (std::ranges::count(forwarded_signals, signal) > 0) {
      if (is_news) kill(mpirun_, signal);
      if (signal == SIGTSTP) raise(SIGSTOP);
      return;
    }
    if (signal != SIGCHLD) {
      const bool may_save = signal == SIGTERM && keeps_state_ && !stopping_ && !is_saving_;
      interrupted_ = signal;
      return may_save ? ask_to_save() : stop(is_news);
    }
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == mpirun_) status_ = exit_status(status);
    }
  }

  /// On SIGTERM, mpirun would leave the ranks only a second for that.
  void ask_to_save() {
    kill(mpirun_, SIGUSR1);
    is_saving_ = true;
    reports_.has_saved = false;
    deadline_ = Clock::now() + time_to_save;
  }

  /// Asks mpirun to end the job, and insists the second time.
  void stop(bool signal) {
    if (signal) kill(mpirun_, stopping_ ? SIGKILL : SIGTERM);
    stopping_ = true;
    is_saving_ = false;
    deadline_ = Clock::now() + grace;
  }

  const Request& request_;
  const bool is_supervised_, keeps_state_;
  pid_t mpirun_ = 0;
  base::Descriptor signals_;
  int errors_ = -1, output_ = -1;
  Reports reports_;
  std::optional<int> status_;
  std::optional<Clock::time_point> deadline_;
  int interrupted_ = 0;
  bool stopping_ = false, is_saving_ = false, was_stopped_when_saved_ = false;
};

}  // namespace

Result run_job(const Request& request, const Command& command, bool quiet_output) {
  return Job(request, command, quiet_output).finish();
}

}  // namespace plenum::launcher
