#include "process.hpp"

#include "base/process.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdlib>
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

bool is_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  if (path == nullptr || name.find('/') != std::string::npos) return false;
  std::istringstream folders(path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (can_run(fmt::format("{}/{}", folder, name))) return true;
  }
  return false;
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
  // mpirun also looks in the working directory.
  const bool is_only_here = command[0].find('/') == std::string::npos && !is_on_path(command[0]) && can_run(command[0]);
  base::Launch launch{
      .program = (is_only_here ? "./" : "") + command[0], .arguments = command, .orphan_signal = orphan_signal};
  if (out >= 0) launch.files[STDOUT_FILENO] = out;
  if (err >= 0) launch.files[STDERR_FILENO] = err;
  try {
    return base::start_process(launch);
  } catch (const ResourceError& error) {
    fmt::print(stderr, "plenum-run: {}\n", error.what());
  }
  const pid_t stand_in = base::fork_process();
  if (stand_in == 0) _exit(127);
  return stand_in;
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

bool is_program(const std::string& name) { return can_run(name) || is_on_path(name); }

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
