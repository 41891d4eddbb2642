#include "sched/late/late_worker.hpp"

#include "dsm/port/guest.hpp"
#include "dsm/port/port.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/late/named_work.hpp"
#include "sched/late/reporter.hpp"
#include "sched/late/student.hpp"
#include "sched/protocol/wire.hpp"
#include "sched/worker/loop.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <iostream>

namespace plenum::sched {
namespace {

void flush_output() {
  std::cout.flush();
  std::fflush(nullptr);
}

/// It must not run the destructors of a program that it is a copy of, which would write out its buffers again.
[[noreturn]] void quit(int status = 0) {
  flush_output();
  _exit(status);
}

/// The worker's end of the conversation. What is not for its session, it deals with itself.
class Uplink final : public dsm::GuestLine {
 public:
  Uplink(Channel channel, const Terms& terms) : channel_(std::move(channel)), terms_(terms), student_(terms) {
    welcome_ = std::get<Welcome>(*next_frame(dsm::Clock::time_point::max()));
    for (base::Buffer none; welcome_.is_hired && !is_briefed_;) receive(none, dsm::Clock::time_point::max());
  }

  const Welcome& welcome() const { return welcome_; }

  void send_frame(Frame frame) {
    const base::Buffer body = encode_frame(std::move(frame));
    const std::scoped_lock lock(sending_);
    for (channel_.send(body); !channel_.flushed(); channel_.flush())
      base::wait_on(channel_.socket(), POLLOUT, std::chrono::seconds(1));
  }
  void send(base::Bytes bytes) override {
    while (!bytes.empty()) send_frame(Stream{base::take(bytes, std::min(bytes.size(), Stream::most_bytes))});
  }
  void receive(base::Buffer& out, dsm::Clock::time_point deadline) override {
    const std::optional<Frame> frame = next_frame(deadline);
    if (!frame) return;
    if (const auto* stream = std::get_if<Stream>(&*frame)) out.append(stream->bytes);
    if (const auto* brief = std::get_if<Brief>(&*frame)) answer(student_.take(*brief));
    if (const auto* piece = std::get_if<Piece>(&*frame)) answer(student_.take(*piece));
  }

 private:
  std::optional<Frame> next_frame(dsm::Clock::time_point deadline) {
    for (;; base::wait_on(channel_.socket(), POLLIN, deadline - dsm::Clock::now())) {
      if (const auto body = channel_.receive()) return decode_frame(*body);
      if (channel_.ended()) quit();
      if (deadline <= dsm::Clock::now()) return std::nullopt;
    }
  }

  void answer(const std::optional<Frame>& frame) {
    if (!frame) return;
    if (const auto* briefed = std::get_if<Briefed>(&*frame)) {
      if (!briefed->refusal.empty()) terms_.say("declines a job: " + briefed->refusal);
      if (welcome_.is_hired && !std::exchange(is_briefed_, true)) {
        if (briefed->refusal.empty()) return;
        send_frame(Ending{"declined: " + briefed->refusal, Ending::refused});
        quit();
      }
    }
    send_frame(*frame);
  }

  Channel channel_;
  const Terms& terms_;
  Student student_;
  Welcome welcome_;
  std::mutex sending_;
  bool is_briefed_ = false;
};

void take_part(dsm::Port& port, const Invitation& invitation, const std::string& name, Reporter* reporter,
               trace::Handle pool) {
  const Spec& spec = invitation.spec;
  NamedWork work(spec);
  work.combine = combiner_for(invitation.call);
  Workbench bench = workbench_of(port);
  // The job may end with this worker's next report.
  bench.send = [&](base::Bytes message) {
    if (reporter != nullptr) reporter->flush();
    port.send(message);
  };
  Worker worker(spec, work, std::move(bench));
  Loop loop(port, worker, pool, spec.serial);
  ++port.scratch().words[run_word];
  port.scratch().words[timeout_word] = spec.settings.task_timeout.count();
  try {
    work.task = make_task(invitation.call, JobContext(port, name));
  } catch (const std::exception& error) {
    fmt::print(stderr, "plenum: {} sits out a run of '{}': {}\n", name, invitation.call.name, error.what());
  }
  if (!work.task) return loop.leave();
  worker.begin();
  loop.run({});
}

[[noreturn]] void serve_runs(Uplink& uplink, dsm::Scratch& scratch) {
  const Welcome& welcome = uplink.welcome();
  const dsm::Job job{
      .seats = std::vector<dsm::Seat>(welcome.ranks), .domains = welcome.domains, .lease = welcome.lease};
  const auto session = dsm::open_guest_session(job, welcome.guest, uplink, scratch);
  std::unique_ptr<Reporter> reporter;
  if (welcome.traced != 0) {
    reporter = std::make_unique<Reporter>(dsm::guest_recorder(*session), welcome,
                                          std::bind_front(&Uplink::send_frame, &uplink),
                                          [&] { return Time(scratch.words[round_trip_word].load() / 2); });
  }
  dsm::Port port(session, dsm::ServiceId::extension);
  base::Buffer available;
  write(available, ToBroker(Available{}));
  trace::Recorder& recorder = dsm::guest_recorder(*session);
  trace::Handle pool;
  for (std::uint64_t serial = 0;; flush_output()) {
    port.send(available);
    // The wait counts towards the last run, in parts, since the job may end in any of them.
    std::optional<base::Buffer> message;
    while (!message) {
      const std::int64_t start = recorder.now();
      message = port.receive(port.now() + std::chrono::milliseconds(100));
      recorder.since(start, trace::Kind::pool_wait, pool, {.bytes = serial});
    }
    base::Bytes bytes = *message;
    const auto invitation = std::get<Invitation>(read_to_worker(bytes));
    recorder.forget(std::exchange(pool, recorder.named(trace::ObjectType::pool, invitation.spec.path)));
    serial = invitation.spec.serial;
    take_part(port, invitation, welcome.worker, reporter.get(), pool);
    port.acquire();  // it forgets what it has read
  }
}

}  // namespace

void Terms::say(const std::string& text) const {
  if (!is_quiet) std::fputs(fmt::format("plenum-worker {}: {}\n", name, text).c_str(), stderr);
}

void be_late_worker(Channel channel, const Terms& terms, dsm::Scratch& scratch) try {
  on_exit([](int status, void*) { quit(status); }, nullptr);  // a task may call exit()
  Uplink uplink(std::move(channel), terms);
  serve_runs(uplink, scratch);
} catch (const std::exception& error) {
  std::fputs(fmt::format("plenum: a late worker has failed: {}\n", error.what()).c_str(), stderr);
  quit(1);
}

}  // namespace plenum::sched
