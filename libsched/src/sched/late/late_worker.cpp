#include "sched/late/late_worker.hpp"

#include "base/process.hpp"
#include "dsm/port/guest.hpp"
#include "dsm/port/port.hpp"
#include "sched/late/channel.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/protocol/wire.hpp"
#include "sched/worker/loop.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

namespace plenum::sched {
namespace {

using namespace std::chrono_literals;

/// The scratch word for the current run's task_timeout, in nanoseconds.
constexpr std::size_t timeout_word = 1;
/// Counts runs, since the same task of two runs must not be timed as one.
constexpr std::size_t run_word = 2;
constexpr Time watch_period = 20ms;

Time steady_now() { return dsm::Clock::now().time_since_epoch(); }

[[noreturn]] void quit() {
  std::fflush(nullptr);
  _exit(0);
}

void flush_fully(Channel& channel) {
  for (channel.flush(); !channel.flushed(); channel.flush()) base::wait_on(channel.socket(), POLLOUT, 1s);
}

[[noreturn]] void end_with(Channel& channel, Ending ending) {
  ending.reason.resize(std::min(ending.reason.size(), Channel::largest_packet / 2));
  channel.send(Packet::ending, ending);
  flush_fully(channel);
  quit();
}

/// Waits until a packet has come, or the deadline. A worker without a server has nothing left to do.
std::optional<base::Bytes> next_packet(Channel& channel, Time deadline) {
  for (;; base::wait_on(channel.socket(), POLLIN, deadline - steady_now())) {
    const auto packet = channel.receive();
    if (channel.ended()) quit();
    if (packet || deadline <= steady_now()) return packet;
  }
}

class SocketLine final : public dsm::GuestLine {
 public:
  explicit SocketLine(Channel& channel) : channel_(channel) {}
  void send(base::Bytes bytes) override {
    channel_.send_stream(bytes);
    flush_fully(channel_);
  }
  void receive(base::Buffer& out, dsm::Clock::time_point deadline) override {
    if (const auto packet = next_packet(channel_, deadline.time_since_epoch())) out.append(packet->subspan(1));
  }

 private:
  Channel& channel_;
};

/// It cannot combine, so in a reduce each result is a subtree of its own.
class NamedWork final : public detail::Workload {
 public:
  explicit NamedWork(const Spec& spec) : kind_(spec.kind), prefix_(spec.value_size == 0 ? sizeof(std::uint64_t) : 0) {}

  void run(std::size_t index, base::Bytes, Blob& out) override {
    if (kind_ == RunKind::map || kind_ == RunKind::stream) return task(index, out);
    result_.clear();
    task(index, result_);
    if (kind_ == RunKind::reduce) leaves_.push_back({index, 0, Blob(result_.begin() + prefix_, result_.end())});
  }
  std::vector<Subtree> flush() override { return std::exchange(leaves_, {}); }
  void forget() override { leaves_.clear(); }

  detail::ErasedTask task;

 private:
  RunKind kind_;
  std::ptrdiff_t prefix_;
  Blob result_;
  std::vector<Subtree> leaves_;
};

void take_part(dsm::Port& port, const Invitation& invitation, const std::string& name) {
  NamedWork work(invitation.spec);
  Worker worker(invitation.spec, work, workbench_of(port));
  Loop loop(port, worker, {}, invitation.spec.serial);
  ++port.scratch().words[run_word];
  port.scratch().words[timeout_word] = invitation.spec.settings.task_timeout.count();
  try {
    work.task = make_task(invitation.call, JobContext(port, name));
  } catch (const std::exception& error) {
    fmt::print(stderr, "plenum: {} sits out a run of '{}': {}\n", name, invitation.call.name, error.what());
    return loop.leave();
  }
  loop.run({});
}

[[noreturn]] void serve_runs(Channel& channel, const Welcome& welcome, const std::vector<std::string>& plugins,
                             dsm::Scratch& scratch) {
  try {
    for (const std::string& plugin : plugins) load_jobs(plugin);
    plugin_of(welcome.job);
  } catch (const std::exception& error) {
    end_with(channel, {fmt::format("declined: {}", error.what())});
  }
  SocketLine line(channel);
  const dsm::Job job{
      .seats = std::vector<dsm::Seat>(welcome.ranks), .domains = welcome.domains, .lease = welcome.lease};
  dsm::Port port(dsm::open_guest_session(job, welcome.guest, line, scratch), dsm::ServiceId::extension);
  base::Buffer available;
  write(available, ToBroker(Available{}));
  for (;;) {
    port.send(available);
    const base::Buffer message = port.receive();
    base::Bytes bytes = message;
    take_part(port, std::get<Invitation>(read_to_worker(bytes)), welcome.worker);
  }
}

[[noreturn]] void keep_watch(Channel& channel, pid_t child, const dsm::Scratch& scratch, Time lease) {
  Ending ending{.lost = true};
  std::pair<std::uint64_t, std::uint64_t> running;
  Time since{}, next_beat{};
  bool stopped = false;
  int status = 0;
  for (;;) {
    if (base::wait_on(channel.socket(), 0, watch_period)) {
      // An idle child ends by itself, with its output flushed. A busy one dies with this process.
      for (int i = 0; i < 50 && waitpid(child, nullptr, WNOHANG) == 0; ++i) std::this_thread::sleep_for(2ms);
      _exit(0);
    }
    if (waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED) == child) {
      if (WIFEXITED(status) || WIFSIGNALED(status)) break;
      stopped = WIFSTOPPED(status);
    }
    const Time now = steady_now(), limit(scratch.words[timeout_word].load());
    const std::pair seen(scratch.words[running_word].load(), scratch.words[run_word].load());
    if (seen.first == 0 || seen != running) since = now;
    running = seen;
    if (limit > Time::zero() && now - since > limit) {
      ending.timed_out = true;
      kill(child, SIGKILL);
    }
    channel.flush();
    if (stopped || now < next_beat || !channel.flushed()) continue;
    channel.send(Packet::beat);
    next_beat = now + lease / 8;
  }
  ending.running = scratch.words[running_word];
  ending.own_fault = !WIFSIGNALED(status) || (WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM);
  ending.reason = WIFSIGNALED(status) ? fmt::format("died of signal {}", WTERMSIG(status))
                                      : fmt::format("exited with status {}", WEXITSTATUS(status));
  end_with(channel, ending);
}

/// mpirun may have bound the server, which started this process, to one core.
void use_any_core() {
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, &all);
}

}  // namespace

void be_late_worker(const std::vector<std::string>& plugins) {
  const bool spawned = std::getenv(dsm::guest_variable) != nullptr;
  unsetenv(dsm::guest_variable);
  Channel channel = Channel::inherited();
  const auto welcome = contents_of<Welcome>(*next_packet(channel, never));
  if (spawned) use_any_core();

  void* page = mmap(nullptr, sizeof(dsm::Scratch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pid_t child = 0;
  try {
    if (page == MAP_FAILED) throw std::bad_alloc();
    child = base::fork_process();
  } catch (const std::exception& error) {
    end_with(channel, {fmt::format("could not start: {}", error.what())});
  }
  auto& scratch = *static_cast<dsm::Scratch*>(page);
  if (child > 0) keep_watch(channel, child, scratch, welcome.lease);
  serve_runs(channel, welcome, spawned && !welcome.plugin.empty() ? std::vector{welcome.plugin} : plugins, scratch);
}

}  // namespace plenum::sched
