#include "process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace plenum::launcher {
namespace {

std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    std::string stat;
    // The name, in brackets, may hold any character. The state and the parent follow it.
    if (pid <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), stat, '\0')) continue;
    char state = 0;
    pid_t parent = 0;
    std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent;
    if (parent == getpid()) found.push_back(pid);
  }
  return found;
}

bool can_run(const std::string& path) {
  std::error_code ignored;
  return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path, ignored);
}

}  // namespace

sigset_t block_signals(std::span<const int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  for (const int signal : forwarded_signals) sigaddset(&set, signal);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  return set;
}

pid_t start(const Words& command, int orphan_signal, int out, int err) {
  // If it was left ignored, children could not be waited for.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid(), child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command[0]);
  if (child > 0) return child;

  prctl(PR_SET_PDEATHSIG, orphan_signal);
  if (getppid() != parent) _exit(127);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (out >= 0) dup2(out, STDOUT_FILENO);
  if (err >= 0) dup2(err, STDERR_FILENO);
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  // mpirun also looks in the working directory.
  if (errno == ENOENT) execv(argv[0], argv.data());
  fmt::print(stderr, "plenum-run: cannot start {}: {}\n", command[0], std::strerror(errno));
  _exit(127);
}

std::optional<std::string> output_of(const Words& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = start(command, SIGKILL, ends[1], ends[1]);
  close(ends[1]);
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;) text.append(block.data(), size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return status == 0 ? std::optional(text) : std::nullopt;
}

bool is_program(const std::string& name) {
  if (can_run(name)) return true;
  const char* path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != std::string::npos) return false;
  std::istringstream folders(path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (can_run(fmt::format("{}/{}", folder, name))) return true;
  }
  return false;
}

void adopt_orphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

void end_descendants() {
  // Each round's orphans are the next round's children.
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    for (const pid_t child : children()) {
      if (kill(child, SIGKILL) != 0) return;
      waitpid(child, nullptr, 0);
    }
  }
}

int exit_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace plenum::launcher
