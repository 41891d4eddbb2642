#pragma once

#include "dsm/keeper/keeper.hpp"
#include "dsm/rank/line/link.hpp"
#include "dsm/runtime/liveness.hpp"
#include "dsm/runtime/relief.hpp"
#include "dsm/runtime/transport.hpp"
#include "dsm/server/server.hpp"

#include <mutex>

namespace plenum::dsm {

class TraceRoles;

/// A server's event loop: it carries messages between the state machine, the ranks' rings and MPI.
/// It runs on a rank set aside or on a thread. A thread's rank takes turns at it while it waits, which spares both a
/// wake-up.
class Station final : private Environment {
 public:
  /// `servers` is empty if there is only this one. With `spins`, it has a processor to itself.
  Station(std::shared_ptr<const Job>, int domain, Control, Limits, Communicator servers, bool spins, Supervisor,
          Reception);

  /// Returns when the job is over.
  void serve();

  /// For the rank of this process. Does what there is to do, and returns whether there was anything.
  bool help(Recipient*);
  /// While the rank is on duty the thread keeps out of its way. `sleeps` says that it leaves without its answer.
  void go_on_duty() { helper_on_duty_.store(true, std::memory_order_relaxed); }
  void go_off_duty(bool sleeps);
  /// For a rank with a core of its own, on which the thread may then spin whenever the rank sleeps at this bell.
  void share_core(const Doorbell& bell) { host_bell_ = &bell; }

  /// Makes the server record its events and do its part for the managers. Call it before serve().
  void trace(TraceRoles&);
  /// Likewise, makes it keep its part of the job's state, and remove that if the job succeeds.
  void keep_state(keeper::Outset);

 private:
  struct Line {
    int rank;
    Inbox inbox{};
    Buffer backlog{};  // what did not fit in the ring
    std::size_t backlog_sent = 0;
    std::optional<Lookout> lookout{};
  };

  Scratch& scratch(int rank) override { return control_.desks()[job_->seats[rank].local].scratch; }
  void wake() override;
  void kill(int rank, const std::string& reason) override { lines_[job_->seats[rank].local].lookout->kill(reason); }
  void report(const std::string& failure) override { supervisor_.report(failure); }
  void warn(const std::string& text) override { warn_user(text); }
  Reception take_reception() override { return std::move(reception_); }

  bool has_local_work() const;
  bool turn(Recipient*);
  bool work(Recipient*);
  bool hand_over(const Envelope&, Recipient&);
  void open_batch();
  void close_batch();
  void send_stamped(int domain, Buffer& stream);
  bool read_rank(std::size_t local);
  void write_rank(std::size_t local, Bytes);
  void look_around();
  void name_if_silent(Line&);
  void stand_in();
  void wake_thread();
  bool may_spin() const;
  void rest(Clock::time_point last_work);
  void see_ranks_out();

  const std::shared_ptr<const Job> job_;
  const int domain_;
  const Control control_;
  const bool spins_;
  const Supervisor supervisor_;
  Reception reception_;
  std::optional<Transport> transport_;
  std::vector<Line> lines_;
  trace::RunClock* trace_clock_ = nullptr;  // if other servers are traced by other clocks
  keeper::Keeper* keeper_ = nullptr;
  Buffer stamped_;
  Clock::time_point stood_in_at_;  // the pulse's own

  std::atomic<bool> woken_ = true, helper_on_duty_ = false, roused_ = false, done_ = false;
  Relief relief_;
  std::atomic<const Doorbell*> host_bell_ = nullptr;
  std::atomic<Clock::time_point> due_ = Clock::time_point::max();
  std::mutex mutex_;  // over all below, and the lines but for their lookouts
  Clock::time_point now_, next_look_;
  std::optional<trace::Started> batch_;
  unsigned turns_ = 0, idle_turns_ = 0;
  bool at_leisure_ = false;  // the last turn did nothing that anyone was in a hurry for
  Server server_;
};

}  // namespace plenum::dsm
