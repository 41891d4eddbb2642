#include "base/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/file.hpp"

namespace plenum::inline base {
namespace {

constexpr int cannot_start = 127;

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const auto& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

void tie_to(pid_t parent, int orphan_signal) {
  prctl(PR_SET_PDEATHSIG, orphan_signal);
  if (getppid() != parent) _exit(cannot_start);
}

/// All is worked out beforehand, since the child runs in this process's memory until it has become the program.
class Starter {
 public:
  explicit Starter(const Launch& launch) : launch_(launch), arguments_(pointers_to(launch.arguments)) {
    if (launch.environment) environment_ = pointers_to(*launch.environment);
    // These copies lie above every number that is given out, so that giving out one cannot overwrite another.
    for (const auto& [number, file] : launch.files) {
      copies_.emplace_back(number, fcntl(file, F_DUPFD_CLOEXEC, launch.files.rbegin()->first + 1));
      if (!copies_.back().second) throw_system_error("start", launch.program);
    }
    if (launch.inherits_files) return;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
      const int file = std::stoi(entry.path().filename());
      if (file > STDERR_FILENO && !launch.files.contains(file)) unwanted_.push_back(file);
    }
  }

  pid_t start() {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    // posix_spawn cannot set an orphan's signal.
    const pid_t child = vfork();       // NOLINT(*vfork)
    if (child == 0) become_program();  // NOLINT(*Vfork)
    if (child < 0) error_ = errno;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error_ == 0) return child;
    if (child > 0) waitpid(child, nullptr, 0);
    errno = error_;
    throw_system_error("start", launch_.program);
  }

 private:
  [[noreturn, gnu::noinline]] void become_program() {
    if (launch_.apart == Launch::Apart::group) setpgid(0, 0);
    if (launch_.apart == Launch::Apart::session) setsid();
    if (launch_.orphan_signal != 0) tie_to(parent_, launch_.orphan_signal);
    for (const auto& [number, copy] : copies_) dup2(copy.get(), number);
    for (const int file : unwanted_) fcntl(file, F_SETFD, FD_CLOEXEC);
    // None of this process's handlers may run in the child.
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action {};
      if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) std::signal(signal, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execvpe(launch_.program.c_str(), arguments_.data(), launch_.environment ? environment_.data() : environ);
    error_ = errno;
    _exit(cannot_start);
  }

  const Launch& launch_;
  const pid_t parent_ = getpid();
  std::vector<char*> arguments_, environment_;
  std::vector<std::pair<int, Descriptor>> copies_;
  std::vector<int> unwanted_;
  volatile int error_ = 0;
};

}  // namespace

pid_t start_process(const Launch& launch) { return Starter(launch).start(); }

pid_t fork_process() {
  std::signal(SIGCHLD, SIG_DFL);  // if it was left ignored, the child could not be waited for
  std::fflush(nullptr);
  const pid_t parent = getpid(), child = fork();
  if (child < 0) throw_system_error("start", "a process");
  if (child == 0) tie_to(parent, SIGKILL);
  return child;
}

bool has_ended(pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; }

void end_group(pid_t child) {
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);
}

ProcessStatus status_of(pid_t pid) {
  ProcessStatus status{pid};
  std::string stat;
  if (!std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), stat, '\0')) return status;
  // The name, in brackets, may hold any character.
  char state = 0;
  std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> status.parent >> status.group >> status.session;
  status.runs = state != 'Z' && state != 'X';
  return status;
}

std::vector<ProcessStatus> list_processes() {
  std::vector<ProcessStatus> all;
  std::error_code unreadable;
  if (std::filesystem::read_symlink("/proc/self", unreadable) != std::to_string(getpid())) return all;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    if (const pid_t pid = std::atoi(entry.path().filename().c_str()); pid > 0) all.push_back(status_of(pid));
  }
  return all;
}

}  // namespace plenum::inline base
