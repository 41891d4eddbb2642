#include "support/job.hpp"

#include "base/file.hpp"
#include "base/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace plenum::test {
namespace {

std::vector<std::string> launch_words(const Job& job) {
  std::vector<std::string> words{"env"};
  words.insert(words.end(), job.environment.begin(), job.environment.end());
  words.insert(words.end(), {source_file("scripts/launch"), "--mpiexec", mpiexec(), "-n", std::to_string(job.ranks),
                             "--transport", job.transport, "--options", job.options});
  if (!job.disks.empty()) words.insert(words.end(), {"--disks", job.disks});
  for (const std::string& flag : job.mpirun_flags) words.insert(words.end(), {"--flag", flag});
  words.insert(words.end(), job.command.begin(), job.command.end());
  return words;
}

pid_t spawn_session(const std::vector<std::string>& words, const std::string& out, const std::string& err) {
  const auto appending = [](const std::string& file) {
    return base::Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  };
  const base::Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC)), output = appending(out),
                                                                         errors = appending(err);
  return base::start_process(
      {.program = words.front(),
       .arguments = words,
       .files = {{STDIN_FILENO, input.get()}, {STDOUT_FILENO, output.get()}, {STDERR_FILENO, errors.get()}},
       .apart = base::Launch::Apart::session});
}

struct LiveProcess {
  pid_t pid = 0, parent = 0, session = 0;
};

std::vector<LiveProcess> live_processes() {
  std::vector<LiveProcess> all;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    LiveProcess process{static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10))};
    if (process.pid <= 0) continue;
    const std::string stat = read_file(entry.path() / "stat");
    std::istringstream fields(stat.substr(stat.rfind(')') + 1));
    char state = 0;
    pid_t group = 0;
    if (fields >> state >> process.parent >> group >> process.session && state != 'Z') all.push_back(process);
  }
  return all;
}

}  // namespace

RunningJob::RunningJob(const Job& job)
    : deadline_(start_ + job.timeout * PLENUM_TEST_TIME_SCALE),
      pid_(spawn_session(launch_words(job), files_ / "out", files_ / "err")) {}

RunningJob::~RunningJob() {
  kill();
  if (status_ < 0) waitpid(pid_, nullptr, 0);
}

// The session holds ranks that have lost their parent. MPICH's ranks leave it, and are found as descendants.
std::vector<pid_t> RunningJob::processes() const {
  const std::vector<LiveProcess> all = live_processes();
  std::vector<pid_t> members;
  for (const LiveProcess& process : all) {
    if (process.session == pid_) members.push_back(process.pid);
  }
  for (std::size_t next = 0; next < members.size(); ++next) {
    for (const LiveProcess& process : all) {
      if (process.parent == members[next] && process.session != pid_) members.push_back(process.pid);
    }
  }
  return members;
}

void RunningJob::kill() const {
  for (const pid_t member : processes()) ::kill(member, SIGKILL);
}

bool RunningJob::ends_within(std::chrono::milliseconds time) {
  if (status_ >= 0) return true;
  if (Clock::now() > deadline_) give_up("the job timed out");
  std::this_thread::sleep_for(time);
  int status = 0;
  if (waitpid(pid_, &status, WNOHANG) != pid_) return false;
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return true;
}

void RunningJob::give_up(const std::string& reason) const {
  throw std::runtime_error(
      fmt::format("{}\n--- output\n{}--- errors\n{}", reason, read_file(files_ / "out"), read_file(files_ / "err")));
}

std::string RunningJob::wait_for_output(const std::string& text) {
  for (;;) {
    const bool ended = ends_within(std::chrono::milliseconds(2));
    std::string out = read_file(files_ / "out");
    if (out.find(text) != std::string::npos) return out;
    if (ended) give_up(fmt::format("the job ended with status {} and never printed '{}'", status_, text));
  }
}

Outcome RunningJob::wait() {
  while (!ends_within(std::chrono::milliseconds(5))) {
  }
  return {status_, read_file(files_ / "out"), read_file(files_ / "err"), Clock::now() - start_};
}

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << fmt::format("status {} after {:.1f} s\n--- output\n{}--- errors\n{}", outcome.status,
                               outcome.elapsed.count(), outcome.out, outcome.err);
}

Outcome run(const Job& job) { return RunningJob(job).wait(); }

std::string program(const std::string& name) { return PLENUM_PROGRAM_DIR "/" + name; }
std::string source_file(const std::string& relative) { return PLENUM_SOURCE_DIR "/" + relative; }
std::string mpiexec() { return PLENUM_MPIEXEC; }
bool mpi_survives() { return PLENUM_MPI_SURVIVES != 0; }

}  // namespace plenum::test
