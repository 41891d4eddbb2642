#pragma once

#include "dsm/keeper/mirror.hpp"

namespace plenum::dsm::keeper {

/// This domain's part of the journal, as the server's loop sees it: a base, and the segments after it. The scribe works
/// on the journal lane and the archive on the bulk lane. After a fault it drops all that it is given.
class Shelf {
 public:
  Shelf(Office&, Mirror&);
  /// Writes the first base, which has the inherited records. No cut is done before that is.
  void start();

  void add(store::Frame, Blob body, bool lasts);
  void add_writes(RecordId, std::shared_ptr<const store::Positions>, Blob ops);
  bool is_congested() const { return backlog_ > office_.pace().backlog_bytes && fault_.empty(); }

  /// Calls back once the cut is on this disk and on the twin's.
  void seal(std::uint64_t cut, Then);
  /// The cut is on every disk, so nothing need go back behind it.
  void on_stable(std::uint64_t cut, std::vector<RecordId> superseded);
  void on_snapshot(std::uint64_t step);
  void halt(const std::string& fault);

  /// For the bulk lane.
  const store::Archive& archive() const { return office_.outset.archive; }
  Condenser condenser = nullptr;

 private:
  using Job = std::function<void(store::Scribe&)>;

  void queue(Job, std::uint64_t bytes);
  void submit(Copy::Ending, Then);
  void forget(const std::function<bool(RecordId)>& goes);
  void rewrite(std::uint64_t cut, const store::Scribe::Tip& segment, Then);

  Office& office_;
  Mirror& mirror_;
  store::Scribe scribe_;
  bool scribe_is_at_fault_ = false;  // the journal lane's
  std::vector<Job> jobs_;
  std::uint64_t queued_ = 0, backlog_ = 0, mirrored_ = 0;
  std::uint64_t replaced_;
  std::string fault_;
  std::optional<Gathering> first_cut_;  // waits for the first base too
  Then first_base_ = first_cut_->part(), first_seal_;
  store::FileName base_;
  std::vector<std::function<bool(RecordId)>> forgotten_;  // what the next base is to leave out
  std::optional<store::Scribe::Tip> rolled_;              // a segment that ends at the last cut
  bool is_rewriting_ = true;
};

}  // namespace plenum::dsm::keeper
