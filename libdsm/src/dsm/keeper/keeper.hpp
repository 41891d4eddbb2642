#pragma once

#include "dsm/keeper/pacer.hpp"
#include "dsm/keeper/records.hpp"
#include "dsm/keeper/snapshots.hpp"

namespace plenum::dsm::keeper {

/// The service that keeps one domain's part of the job's state. It is a state machine: all its disk work is errands.
///
/// A cut is three waves through a tree of the domains. In `freeze` the brokers hold back new commits, and see the
/// earlier ones to their homes. In `seal` each domain marks its journal. `thaw` lets commits go again, and comes back
/// once the marks are on the disks. So at any cut that all parts have, the journal holds a state that the job was in.
class Keeper final : public Service {
 public:
  Keeper(ServiceHost&, Outset, std::unique_ptr<Errands>, Saving&, Pacer::Warn);
  ~Keeper() override { office_.errands->stop(); }
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;

  void on_message(Peer from, Bytes message) override;
  void on_departure(int rank, Departure how, const std::string& reason) override;
  Clock::time_point tick(Clock::time_point now) override;
  bool finished() const override { return is_over_ || !may_have_failed_; }
  Journal* journal() override { return &records_; }

  /// Once the job has succeeded and the server has stopped. It waits for the disk.
  void remove_state();

 private:
  void on(Peer, const Wave&);
  void on(Peer, const Echo&);
  void on(Peer, const News&);
  void on(Peer, const Nudge&);
  void on(Peer from, const Part&);
  void on(Peer from, const Receipt& receipt) { office_.on(from, receipt); }
  void on(Peer from, const Copy& piece) { mirror_.on(from, piece); }
  void on(Peer from, const Discard& discard) { mirror_.on(from, discard); }
  void on(Peer from, const Writes& writes) { intake_.on(from, writes); }
  void on(Peer from, const Sample& sample) { intake_.on(from, sample); }
  void on(Peer from, const Unpack& request) { records_.replays().on(from, request); }
  void on(Peer from, Notes notes) { records_.replays().on(from, std::move(notes)); }
  void tell_children(const Message&);
  bool has_done_wave() const;
  int parent() const;

  Office office_;
  Saving& saving_;
  Mirror mirror_{office_};
  Shelf shelf_{office_, mirror_};
  Intake intake_{office_, shelf_};
  Records records_{office_, shelf_, intake_};
  Snapshots snapshots_{office_, mirror_, saving_};
  std::optional<Pacer> pacer_;
  std::vector<int> children_;

  std::optional<Wave> wave_;  // until it has been echoed
  std::size_t awaited_ = 0;
  Echo echo_;
  std::optional<Echo> sealed_;  // once the last seal is on the disks
  Clock::time_point next_look_;
  std::uint64_t requests_seen_ = 0;
  int ranks_left_ = 0;
  bool has_nudged_ = false, may_have_failed_ = false, is_over_ = false;
};

}  // namespace plenum::dsm::keeper
