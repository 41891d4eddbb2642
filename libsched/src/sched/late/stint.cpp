#include "sched/late/stint.hpp"

#include "base/process.hpp"
#include "sched/late/late_worker.hpp"
#include "sched/protocol/messages.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace plenum::sched {
namespace {

using namespace std::chrono_literals;

Time steady_now() { return dsm::Clock::now().time_since_epoch(); }

std::shared_ptr<dsm::Scratch> shared_scratch() {
  void* page = mmap(nullptr, sizeof(dsm::Scratch), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) base::throw_system_error("map", "a page for a worker");
  return {static_cast<dsm::Scratch*>(page), [](dsm::Scratch* scratch) { munmap(scratch, sizeof *scratch); }};
}

}  // namespace

Stint::Stint(Calling& calling, const Terms& terms, Hello hello, int signals)
    : calling_(calling),
      terms_(terms),
      hello_(std::move(hello)),
      signals_(signals),
      scratch_(shared_scratch()),
      channel_(start_worker()),
      network_(Side::worker, calling.ticket.key),
      dialler_(network_, {.secured = [this] { greet(); },
                          .received = [this](base::Bytes bytes) { hear_job(bytes); },
                          .drained =
                              [this] {
                                if (std::exchange(is_choked_, false)) hear_worker();
                              },
                          .broken =
                              [this](const std::string& why) {
                                if (dialler_.connection() != nullptr) return end(End::broken, "the job " + why);
                                end(dialler_.is_job_gone() ? End::job_gone : End::unreachable, why);
                              }}) {}

/// An idle worker ends by itself, with its output flushed.
Stint::~Stint() {
  channel_.reset();
  for (int i = 0; worker_ != 0 && outcome_.end == End::over && i < 100; ++i) {
    if (base::has_ended(worker_)) return;
    std::this_thread::sleep_for(1ms);
  }
  if (worker_ != 0 && kill(worker_, SIGKILL) == 0) waitpid(worker_, nullptr, 0);
}

Channel Stint::start_worker() {
  auto [near, far] = base::packet_socket_pair();
  if ((worker_ = base::fork_process()) != 0) return Channel(std::move(near));
  close_sockets_but({far.get()});
  std::signal(SIGINT, [](int) {});  // Ctrl-C is for the keeper, which hands the tasks back
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  be_late_worker(Channel(std::move(far)), terms_, *scratch_);
}

Stint::Outcome Stint::run(Time time_to_connect) {
  calling_.socket ? dialler_.adopt(std::move(calling_.socket)) : dialler_.dial(calling_.ticket.addresses);
  network_.after(time_to_connect, [this] {
    if (outcome_.was_welcomed || terms_.is_spawned) return;
    end(End::unreachable, dialler_.connection() != nullptr ? "the job says nothing" : dialler_.give_up());
  });
  hear_signals();
  network_.run();
  return outcome_;
}

void Stint::end(End how, std::string reason) {
  if (std::exchange(is_over_, true)) return;
  outcome_.end = how;
  outcome_.reason = std::move(reason);
  if (how != End::over && worker_ != 0) kill(worker_, SIGKILL);
  dialler_.give_up();
  if (dialler_.connection() != nullptr) dialler_.connection()->close();
  network_.stop();
}

void Stint::greet() {
  send(hello_);
  send(Beat{steady_now()});
}

void Stint::hear_job(base::Bytes bytes) try {
  frames_.add(bytes);
  for (std::optional<base::Bytes> body; !is_over_ && (body = frames_.next());) take(*body);
  feed_worker();
} catch (const base::Corrupt& fault) {
  end(End::refused, fmt::format("the job sent nonsense: {}", fault.what()));
}

void Stint::take(base::Bytes body) {
  const Frame frame = decode_frame(body);
  if (const auto* ending = std::get_if<Ending>(&frame)) {
    if (ending->cause == Ending::left) return end(End::over, ending->reason);
    return end(ending->cause == Ending::lost ? End::broken : End::refused,
               "the job has dropped this worker, which " + ending->reason);
  }
  if (const auto* echo = std::get_if<Echo>(&frame)) {
    // One that has waited in a queue says little about the way.
    std::atomic<std::uint64_t>& known = scratch_->words[round_trip_word];
    const auto latest = static_cast<std::uint64_t>((steady_now() - echo->sent).count());
    known = known == 0 ? latest : std::min(latest, 2 * known);
  } else if (!std::holds_alternative<Beat>(frame)) {
    channel_->send(body);
  }
  if (const auto* welcome = std::get_if<Welcome>(&frame); welcome != nullptr && !outcome_.was_welcomed) {
    outcome_.was_welcomed = true;
    lease_ = welcome->lease;
    if (!welcome->is_hired)
      terms_.say(fmt::format("has joined {} as worker {}", dialler_.connection()->peer(), welcome->guest));
    network_.post([this] { hear_worker(); });
    tick();
  }
}

void Stint::feed_worker() {
  channel_->flush();
  if (channel_->flushed() || std::exchange(is_feeding_, true)) return;
  network_.when(channel_->socket(), Network::Readiness::to_write, [this] {
    is_feeding_ = false;
    feed_worker();
  });
}

/// Returns whether there was room for all.
bool Stint::pass_worker_on(bool all) {
  constexpr std::size_t most_unsent = std::size_t{256} << 10;
  while (!is_over_ && (all || dialler_.connection()->unsent() < most_unsent)) {
    const std::optional<base::Bytes> body = channel_->receive();
    if (!body) return true;
    dialler_.connection()->send(*body);
    if (base::unpacked<std::uint8_t>(*body) == Frame(Ending{}).index()) end(End::over, "");
  }
  return false;
}

void Stint::hear_worker() {
  is_choked_ = !pass_worker_on(false);
  if (!is_choked_ && !channel_->ended())
    network_.when(channel_->socket(), Network::Readiness::to_read, [this] { hear_worker(); });
}

void Stint::hear_signals() {
  for (signalfd_siginfo notice{}; read(signals_, &notice, sizeof notice) > 0;) {
    if (notice.ssi_signo == SIGCHLD) continue;
    calling_.is_called_off = true;
    if (is_over_) continue;
    if (worker_ != 0) kill(worker_, SIGKILL);
    if (dialler_.connection() != nullptr) send(Ending{"has left", Ending::left});
    end(End::over, "leaves");
  }
  int status = 0;
  while (!is_over_ && worker_ != 0 && waitpid(worker_, &status, WNOHANG | WUNTRACED | WCONTINUED) == worker_) {
    is_stopped_ = WIFSTOPPED(status);
    if (WIFEXITED(status) || WIFSIGNALED(status)) mourn(status);
  }
  network_.when(signals_, Network::Readiness::to_read, [this] { hear_signals(); });
}

void Stint::mourn(int status) {
  worker_ = 0;
  const Ending ending{has_timed_out_        ? "was killed, as a task ran for longer than task_timeout"
                      : WIFSIGNALED(status) ? fmt::format("died of signal {}", WTERMSIG(status))
                                            : fmt::format("exited with status {}", WEXITSTATUS(status)),
                      Ending::lost, scratch_->words[running_word], has_timed_out_,
                      !WIFSIGNALED(status) || (WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM)};
  outcome_.was_in_task = ending.running != 0;
  if (dialler_.connection() != nullptr && pass_worker_on(true)) send(ending);
  end(End::crashed, "its process " + ending.reason);
}

void Stint::enforce_timeout(Time now, Time limit) {
  const std::pair seen(scratch_->words[running_word].load(), scratch_->words[run_word].load());
  if (seen.first == 0 || seen != running_) since_ = now;
  running_ = seen;
  if (now - since_ <= limit) return;
  has_timed_out_ = true;
  kill(worker_, SIGKILL);
}

void Stint::tick() {
  if (is_over_) return;
  const Time now = steady_now(), beat = lease_ / beats_per_lease, limit(scratch_->words[timeout_word].load());
  Time period = std::min<Time>(beat, 250ms);
  if (limit > Time::zero()) {
    enforce_timeout(now, limit);
    period = std::min(period, std::max<Time>(limit / 8, 10ms));
  }
  if (!is_stopped_ && now + period > next_beat_) {
    send(Beat{now});
    next_beat_ = now + beat;
  }
  // A job that has spawned a worker may be suspended without it, and cannot go unnoticed.
  silence_ = dialler_.connection()->take_sign_of_life() ? Time::zero() : silence_ + period;
  if (silence_ >= lease_ && !terms_.is_spawned) return end(End::broken, "the job was silent for a lease");
  network_.after(period, [this] { tick(); });
}

}  // namespace plenum::sched
