#include "farm/run/keeper.hpp"

#include "base/process.hpp"
#include "farm/run/execution.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace plenum::farm {
namespace {

/// The launcher's descriptors are none of a command's business, and a reader of the farm's output waits for no keeper.
void keep_only(int channel, int lock) {
  std::vector<int> files;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    files.push_back(std::stoi(entry.path().filename()));
  for (const int file : files) {
    if (file != channel && file != lock) close(file);
  }
  for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; ++standard) open("/dev/null", O_RDWR);
}

void keep(Channel& channel) {
  Runner runner(channel);
  while (runner.await_message()) {
    const auto bytes = channel.receive();
    if (!bytes) return;
    auto message = unpacked<ToWorker>(*bytes);
    if (message.kind == ToWorker::Kind::setup) runner.set_environment(std::move(message.words));
    if (message.kind == ToWorker::Kind::stop) return;
    if (message.kind == ToWorker::Kind::run && !runner.run(std::move(message))) return;
  }
}

}  // namespace

Keeper::Keeper(int lock) {
  auto [mine, theirs] = Channel::pair();
  channel_ = std::move(mine);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_ = fork_process();
  if (pid_ != 0) return;

  prctl(PR_SET_PDEATHSIG, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // So that it outlasts `killall -9 plenum-farm`, and `pkill -9 -f plenum-farm`.
  constexpr const char* name = "farm-keeper";
  prctl(PR_SET_NAME, name);
  const std::span shown(program_invocation_name, std::strlen(program_invocation_name));
  std::ranges::fill(shown, '\0');
  std::string_view(name).copy(shown.data(), shown.size());
  setsid();
  try {
    keep_only(theirs.descriptor(), lock);
    keep(theirs);
  } catch (const std::exception&) {  // the farm takes it for lost
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

Keeper::~Keeper() {
  send({ToWorker::Kind::stop});
  while (receive()) {
  }
  waitpid(pid_, nullptr, 0);
}

void Keeper::set_up(Words environment, std::size_t slot) {
  environment.push_back(fmt::format("PARALLEL_JOBSLOT={}", slot + 1));
  send({.kind = ToWorker::Kind::setup, .words = std::move(environment)});
}

void kill_orphans(const std::vector<pid_t>& living) {
  // Each round's orphans are the next round's children. Those in this session were here before the farm was.
  for (bool found = true; std::exchange(found, false);) {
    for (const ProcessStatus& process : list_processes()) {
      if (process.parent != getpid() || process.session == getsid(0) || std::ranges::count(living, process.pid) > 0)
        continue;
      if (kill(process.pid, SIGKILL) == 0) found |= waitpid(process.pid, nullptr, 0) > 0;
    }
  }
}

}  // namespace plenum::farm
