#pragma once

#include "dsm/keeper/intake.hpp"
#include "dsm/keeper/replays.hpp"

namespace plenum::dsm::keeper {

/// The journal as its user sees it: the records whose broker is in this domain.
class Records final : public Journal {
 public:
  Records(Office&, Shelf&, Intake&);

  void attach(JournalUser&, Condenser) override;
  bool is_cutting() const override { return is_cutting_; }
  bool is_congested() const override { return shelf_.is_congested(); }
  std::optional<Inherited> claim(const WorkName&) override;
  std::unique_ptr<Replay> replay(const Inherited&, Bytes objects, RecordId into) override;
  RecordId open(const WorkName&) override;
  void begin(RecordId, const WorkName&, std::uint64_t stamp, Bytes signature, const std::vector<Namesake>&,
             RecordId former) override;
  void ask_for_cut() override { office_.is_dirty = true; }
  void note(RecordId, Blob note, std::uint64_t tasks, bool lasts) override;
  void watch(RecordId, ObjectId variable, int home) override;
  void watch_elements(RecordId record) override { open_.at(record).has_touches = true; }
  void close(RecordId, Closure, std::function<void()> closed) override;
  void apply(RecordId, Buffer held_writes, std::vector<Touch>, std::function<void()> visible) override;

  // A cut.
  void freeze();
  /// Whether all that was committed before the freeze has reached the shelves.
  bool is_frozen() const { return samples_ == 0 && (user_ == nullptr || user_->is_still()); }
  /// Returns the records that the cut makes needless.
  std::vector<RecordId> seal() { return std::exchange(superseded_, {}); }
  void thaw() { is_cutting_ = false; }

  void proceed(Clock::time_point now);
  void halt() { is_halted_ = true; }
  Replays& replays() { return replays_; }

 private:
  struct Open {
    std::map<int, std::set<ObjectId>> variables;  // by home
    std::map<ObjectId, Blob> values;              // as last recorded
    bool has_touches = false;
  };

  void sample(RecordId, bool with_elements, std::function<void()> done);
  void take(RecordId, StoredObject variable);

  Office& office_;
  Shelf& shelf_;
  Intake& intake_;
  Replays replays_;
  JournalUser* user_ = nullptr;
  std::map<RecordId, Open> open_;
  std::set<RecordId> closing_;
  std::vector<RecordId> superseded_;
  std::uint64_t serial_ = 0, samples_ = 0;
  bool is_cutting_ = false, is_halted_ = false;
};

}  // namespace plenum::dsm::keeper
