#include "farm/run/execution.hpp"

#include "farm/run/environment.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>

namespace plenum::farm {
namespace {

using namespace std::chrono_literals;

/// For a command's other processes to end after its first, and for any to end after SIGTERM.
constexpr auto grace = 1s;
/// A process that outlasts SIGKILL for this long is stuck in the kernel, or is another user's.
constexpr auto longest_death = 5s;
/// Slurm and a shutdown signal all processes, one after another. This is how long the keeper's turn may take to come.
constexpr auto signal_spread = 250ms;
constexpr std::size_t piece_bytes = 1 << 16;
constexpr auto longest_hold = 200ms;
constexpr auto never = Clock::time_point::max();

std::array<Descriptor, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("create", "a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Signals a process group, and those of this process's descendants that have left it.
void signal_all(pid_t group, int signal) {
  std::multimap<pid_t, ProcessStatus> by_parent;
  for (const ProcessStatus& process : list_processes()) by_parent.emplace(process.parent, process);
  kill(-group, signal);
  for (std::vector<pid_t> parents{getpid()}; !parents.empty();) {
    const auto [first, last] = by_parent.equal_range(parents.back());
    parents.pop_back();
    for (auto child = first; child != last; ++child) {
      if (child->second.group != group) kill(child->second.pid, signal);
      parents.push_back(child->second.pid);
    }
    by_parent.erase(first, last);
  }
}

bool looks_stopped(const Ending& ending) {
  const int signal = ending.status > 128 ? ending.status - 128 : ending.signal;
  return signal == SIGTERM || signal == SIGINT || signal == SIGHUP || signal == SIGKILL;
}

}  // namespace

/// One try of one command.
class Runner::Execution {
 public:
  explicit Execution(Runner& runner) : runner_(runner) {
    ending_.host = runner.host_;
    ending_.start = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  }
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution() { kill_all(); }

  void start(std::chrono::nanoseconds timeout) {
    std::array<Descriptor, 2> theirs;
    for (std::size_t i = 0; i < 2; ++i) {
      auto ends = make_pipe();
      pipes_[i] = std::move(ends[0]);
      theirs[i] = std::move(ends[1]);
      runner_.launch_.files[STDOUT_FILENO + static_cast<int>(i)] = theirs[i].get();
    }
    try {
      leader_ = start_process(runner_.launch_);
    } catch (const ResourceError& error) {
      unsent_[1].append(bytes_of(fmt::format("plenum-farm: {}\n", error.what())));
      ending_.status = 127;
      return;
    }
    for (const Descriptor& end : runner_.trip_wire_) fcntl(end.get(), F_SETOWN, -leader_);
    has_processes_ = true;
    if (timeout.count() > 0) deadline_ = started_ + timeout;
  }

  bool finish() {
    while (has_processes_) step();
    for (const Descriptor& end : runner_.trip_wire_) fcntl(end.get(), F_SETOWN, 0);
    if (leaving_) return false;
    while (read_ready_output()) {
    }
    // A command that ends because the whole job does has not failed, and must not be logged as if it had.
    std::array<pollfd, 1> stop{{{runner_.signals_.descriptor(), POLLIN, 0}}};
    if (!ending_.succeeded() && ending_.status >= 0) {
      // It may have caught the signal, and exited with any status. The wait at most doubles the time of such a failure.
      const Clock::duration spread = signal_spread;
      poll_until(stop, Clock::now() + (looks_stopped(ending_) ? spread : std::min(spread, Clock::now() - started_)));
    }
    if (!ending_.succeeded() && runner_.signals_.received() != 0) return false;
    send(ToClerk::Kind::ended);
    return !leaving_;
  }

 private:
  enum class Phase : std::uint8_t { running, lingering, dying };

  void step() {
    std::array<pollfd, 5> sources{{{pipes_[0].get(), POLLIN, 0},
                                   {pipes_[1].get(), POLLIN, 0},
                                   {runner_.children_.get(), POLLIN, 0},
                                   {runner_.channel_.descriptor(), POLLIN, 0},
                                   {leaving_ ? -1 : runner_.signals_.descriptor(), POLLIN, 0}}};
    poll_until(sources, std::min(deadline_, send_at_));
    read_output(sources.data());
    if (sources[4].revents != 0) leave();
    if (sources[2].revents != 0) reap();
    if (!has_processes_) return;
    if (sources[3].revents != 0) obey();
    const Clock::time_point now = Clock::now();
    if (now >= send_at_) send(ToClerk::Kind::output);
    if (now >= deadline_) phase_ == Phase::dying ? kill_all() : terminate();
  }

  void obey() {
    const auto bytes = runner_.channel_.receive();
    if (!bytes) return abandon();
    const ToWorker::Kind kind = unpacked<ToWorker>(*bytes).kind;
    if (kind == ToWorker::Kind::stop) leave();
    if (kind == ToWorker::Kind::expire && phase_ == Phase::running) terminate();
  }

  /// `sources` start with the two pipes. Returns whether either had anything.
  bool read_output(const pollfd* sources) {
    for (std::size_t i = 0; i < 2; ++i) {
      if (sources[i].revents == 0) continue;
      const std::size_t before = unsent_[i].size();
      const ssize_t got = read(pipes_[i].get(), unsent_[i].grow(piece_bytes), piece_bytes);
      unsent_[i].truncate(before + std::max<ssize_t>(got, 0));
      if (got == 0) pipes_[i] = Descriptor();
      if (got > 0 && send_at_ == never) send_at_ = Clock::now() + longest_hold;
      if (unsent_[i].size() >= piece_bytes) send(ToClerk::Kind::output);
    }
    return sources[0].revents != 0 || sources[1].revents != 0;
  }

  bool read_ready_output() {
    if (!pipes_[0] && !pipes_[1]) return false;
    std::array<pollfd, 2> sources{{{pipes_[0].get(), POLLIN, 0}, {pipes_[1].get(), POLLIN, 0}}};
    poll_until(sources, {});
    return read_output(sources.data());
  }

  void send(ToClerk::Kind kind) {
    const bool sent = runner_.channel_.send(packed(ToClerk{kind, 0, unsent_[0], unsent_[1], ending_}));
    for (Buffer& bytes : unsent_) bytes.clear();
    send_at_ = never;
    if (!sent) abandon();
  }

  void reap() {
    signalfd_siginfo notice{};
    [[maybe_unused]] const ssize_t ignored = read(runner_.children_.get(), &notice, sizeof notice);
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
      if (child != leader_ || phase_ != Phase::running) continue;
      note_end(WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0);
      phase_ = Phase::lingering;
      deadline_ = Clock::now() + grace;
    }
    has_processes_ = child == 0;
  }

  void note_end(int status, int signal) {
    ending_.seconds = std::chrono::duration<double>(Clock::now() - started_).count();
    ending_.status = status;
    ending_.signal = signal;
  }

  void terminate() {
    if (phase_ == Phase::dying) return;
    if (phase_ == Phase::running) note_end(-1, SIGTERM);
    ending_.left_processes = phase_ == Phase::lingering;
    phase_ = Phase::dying;
    deadline_ = Clock::now() + grace;
    signal_all(leader_, SIGTERM);
    kill(-leader_, SIGCONT);
  }

  void leave() {
    leaving_ = true;
    terminate();
  }

  /// The farm has died, and another may be about to start this command again.
  void abandon() {
    leaving_ = true;
    kill_all();
  }

  void kill_all() {
    phase_ = Phase::dying;
    for (const auto limit = Clock::now() + longest_death; has_processes_ && Clock::now() < limit; reap()) {
      kill(-leader_, SIGKILL);
      signal_all(leader_, SIGKILL);
      std::array<pollfd, 1> deaths{{{runner_.children_.get(), POLLIN, 0}}};
      poll_until(deaths, Clock::now() + 10ms);
    }
    if (std::exchange(has_processes_, false))
      pipes_ = {Descriptor(), Descriptor()};  // or a survivor could write for ever
  }

  Runner& runner_;
  const Clock::time_point started_ = Clock::now();
  Clock::time_point deadline_ = never, send_at_ = never;
  Phase phase_ = Phase::running;
  pid_t leader_ = 0;
  bool has_processes_ = false, leaving_ = false;
  std::array<Descriptor, 2> pipes_;
  std::array<Buffer, 2> unsent_;
  Ending ending_;
};

Runner::Runner(Channel& channel) : channel_(channel), trip_wire_(make_pipe()), host_(host_name()) {
  sigset_t deaths;
  sigemptyset(&deaths);
  sigaddset(&deaths, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &deaths, nullptr);
  children_ = Descriptor(signalfd(-1, &deaths, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!children_) throw_system_error("watch for", "signals");

  // If the keeper itself gets SIGKILL, the end that closes first has the kernel kill the other's owner: the command's
  // process group. The orphan's signal covers the moment before that is the owner.
  for (const Descriptor& end : trip_wire_) {
    fcntl(end.get(), F_SETSIG, SIGKILL);
    fcntl(end.get(), F_SETFL, O_ASYNC);
  }
  launch_.apart = Launch::Apart::group;
  launch_.orphan_signal = SIGKILL;
}

void Runner::set_environment(Words environment) {
  for (const std::string& entry : environment) {
    if (entry.starts_with("PATH=")) setenv("PATH", entry.c_str() + 5, 1);  // where programs are looked for
  }
  environment.emplace_back();
  launch_.environment = std::move(environment);
}

bool Runner::await_message() const {
  std::array<pollfd, 2> sources{{{channel_.descriptor(), POLLIN, 0}, {signals_.descriptor(), POLLIN, 0}}};
  while (sources[0].revents == 0 && sources[1].revents == 0) poll_until(sources, never);
  return sources[1].revents == 0;
}

bool Runner::run(ToWorker order) {
  launch_.program = order.words.at(0);
  launch_.arguments = std::move(order.words);
  launch_.environment.value().back() = fmt::format("PARALLEL_SEQ={}", order.number);
  Execution execution(*this);
  execution.start(order.timeout);
  return execution.finish();
}

}  // namespace plenum::farm
