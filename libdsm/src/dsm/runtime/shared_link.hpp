#pragma once

#include "dsm/rank/line/link.hpp"
#include "dsm/runtime/crash_witness.hpp"
#include "dsm/runtime/station.hpp"

#include <map>
#include <set>

namespace plenum::dsm {

/// A compute rank's link in a real job: rings and doorbells in the domain's memory.
class SharedLink final : public Link {
 public:
  /// `station` is that of this process, if it has one. `ranks` holds the compute ranks.
  SharedLink(const Job&, int local, Control, std::shared_ptr<Station> station, Communicator ranks, bool has_own_core);

  Segment& segment() override { return control_.segment(); }
  Board& board() override { return control_.board(); }
  Scratch& scratch() override { return desk_.scratch; }
  void send(Bytes) override;
  bool has_input() override { return desk_.to_rank.has_data(); }
  void send_soon(Bytes) override;
  void receive(Buffer&) override;
  void set_recipient(Recipient& recipient) override { recipient_ = &recipient; }
  bool wait(Condition, Clock::time_point deadline) override;
  bool spin(Condition) override;
  void wake_ranks() override { control_.wake_ranks(); }
  void wake_threads() override { desk_.bell.ring(); }
  bool has_new_threads() override;
  Clock::time_point now() override { return Clock::now(); }
  int create_communicator(const std::vector<int>& members) override;
  void free_communicator(int handle) override;

  /// Lets go of MPI and the server. Handles may keep the link long after the runtime has closed.
  void disconnect();

 private:
  void call_server();
  bool spin_for(Condition, Clock::duration patience, Clock::time_point deadline);

  const Control control_;
  Desk& desk_;
  std::shared_ptr<Station> station_;
  Clock::time_point sent_soon_;
  Recipient* recipient_ = nullptr;
  const bool has_own_core_, survives_;
  const Clock::duration longest_sleep_;
  std::optional<CrashWitness> witness_;
  Communicator ranks_;
  std::map<int, Communicator> communicators_;
  // Any thread may drop a group, but MPI may not allow it a call. So those go when the next is made.
  std::mutex mutex_;
  std::vector<int> dropped_;
  const std::set<std::string> first_threads_;
};

}  // namespace plenum::dsm
