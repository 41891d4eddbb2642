#include "sched/late/child.hpp"

#include "base/file.hpp"
#include "sched/late/channel.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <string_view>

namespace plenum::sched {
namespace {

bool ties_to_a_job(std::string_view variable) {
  const auto starts_with_one = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); });
  };
  return starts_with_one({"OMPI_", "PMIX_", "PMI_", "PRTE_", "ORTE_", "HYDRA_", "SLURM_", "PLENUM_RUN_"}) &&
         !starts_with_one({"OMPI_ALLOW_", "OMPI_MCA_btl_tcp_", "OMPI_MCA_oob_tcp_", "OMPI_MCA_osc"});
}

/// posix_spawn has an action for this only from glibc 2.34.
void close_from(posix_spawn_file_actions_t& files, int first) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
    if (const int file = std::stoi(entry.path().filename()); file >= first)
      posix_spawn_file_actions_addclose(&files, file);
  }
}

}  // namespace

pid_t start_child(const std::string& program, const std::vector<std::string>& arguments,
                  const std::vector<std::string>& variables, int socket) {
  std::vector<char*> words, environment;
  words.reserve(arguments.size() + 1);
  environment.reserve(variables.size());
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  for (const std::string& variable : variables) environment.push_back(const_cast<char*>(variable.c_str()));
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!ties_to_a_job(*variable)) environment.push_back(*variable);
  }
  words.push_back(nullptr);
  environment.push_back(nullptr);

  // Before glibc 2.29, a descriptor that has its number already would keep its close-on-exec flag.
  const base::Descriptor moved(socket == inherited_socket ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (socket >= 0) posix_spawn_file_actions_adddup2(&files, moved ? moved.get() : socket, inherited_socket);
  close_from(files, socket >= 0 ? inherited_socket + 1 : inherited_socket);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // A server's thread has every signal blocked.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &files, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw ResourceError(fmt::format("cannot start {}: {}", program, std::strerror(error)));
  return child;
}

bool has_ended(pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; }

void end_child(pid_t child) {
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace plenum::sched
