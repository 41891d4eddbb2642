#pragma once

#include "dsm/service/service.hpp"
#include "sched/late/channel.hpp"
#include "sched/late/dialler.hpp"
#include "sched/late/keeper.hpp"

namespace plenum::sched {

/// One connection of a keeper's, and the process that computes over it. The keeper carries the frames, gives the signs
/// of life, enforces task_timeout, and tells the job in which task the process died. Neither outlasts the other, so a
/// worker that was given up for lost has no way left to commit.
class Stint {
 public:
  enum class End : std::uint8_t { over, refused, crashed, broken, unreachable, job_gone };
  struct Outcome {
    End end = End::over;
    std::string reason{};
    bool was_welcomed = false, was_in_task = false;
  };

  /// `signals` is readable when SIGCHLD, or one that asks the worker to leave, is pending. Throws ResourceError.
  Stint(Calling& calling, const Terms& terms, Hello hello, int signals);
  Stint(const Stint&) = delete;
  Stint& operator=(const Stint&) = delete;
  ~Stint();

  Outcome run(Time time_to_connect);

 private:
  Channel start_worker();
  void greet();
  void hear_job(base::Bytes);
  void take(base::Bytes body);
  void feed_worker();
  void hear_worker();
  bool pass_worker_on(bool all);
  void hear_signals();
  void mourn(int status);
  void tick();
  void enforce_timeout(Time now, Time limit);
  void send(Frame frame) { dialler_.connection()->send(encode_frame(std::move(frame))); }
  void end(End, std::string reason);

  Calling& calling_;
  const Terms& terms_;
  const Hello hello_;
  const int signals_;
  const std::shared_ptr<dsm::Scratch> scratch_;
  pid_t worker_ = 0;  // 0 once it has been waited for
  std::optional<Channel> channel_;
  Network network_;
  Dialler dialler_;
  FrameReader frames_;
  Outcome outcome_;
  Time lease_{}, silence_{}, next_beat_{}, since_{};
  std::pair<std::uint64_t, std::uint64_t> running_;
  bool is_over_ = false, is_stopped_ = false, has_timed_out_ = false, is_feeding_ = false, is_choked_ = false;
};

}  // namespace plenum::sched
