#include <plenum/dsm/checkpoint.hpp>

#include "dsm/checkpoint/capture.hpp"
#include "dsm/checkpoint/outline.hpp"
#include "dsm/checkpoint/schedule.hpp"
#include "dsm/checkpoint/vault.hpp"

#include <fmt/format.h>

#include <set>

namespace plenum {
namespace dsm {

class CheckpointCore {
 public:
  CheckpointCore(Group world, std::vector<Dataset> state)
      : world_(std::move(world)), state_(std::move(state)), items_(files::items_of(state_)) {
    team_.check_open();
    for (const files::Item& item : items_) {
      if (!item.is_patch() && !item.corner) continue;
      team_.misuse(fmt::format("a Checkpoint keeps whole objects, but its dataset '{}' has {}; give it all of {}",
                               item.name, item.corner ? "a corner" : "a patch", describe(*item.object)));
    }
    if (vault_ == nullptr) return;
    const DefaultArithmetic arithmetic;
    files::Crew crew(world_, "resume from", vault_->directory, items_);
    if (!team_.path().empty()) team_.misuse("a Checkpoint is the whole job's; give it the world group");
    if (session_.step > 0) team_.misuse("a job has one Checkpoint; give it all the state");
    const store::Contents everything = snapshot::contents_of(
        items_, [](int) { return true; }, true);
    crew.together([&] {
      if (crew.leads()) snapshot::Outline(everything, {}, 1);
    });
    crew.together([&] { restore(); });
    session_.step = std::max<std::uint64_t>(vault_->choice.step(), 1);

    std::uint64_t bytes = 0;
    for (const store::Piece& piece : everything.pieces) bytes += piece.bytes;
    schedule_.emplace(session_.link().now(), vault_->between_snapshots, vault_->time_limit,
                      bytes / session_.job().domains);
    saving_.has_checkpoint = true;
  }
  ~CheckpointCore() {
    if (schedule_) saving_.has_checkpoint = false;
  }
  CheckpointCore(const CheckpointCore&) = delete;
  CheckpointCore& operator=(const CheckpointCore&) = delete;

  bool restored() const { return vault_ != nullptr && !vault_->choice.snapshot.empty(); }

  void offer() {
    team_.check_open();
    team_.check_views("offer()");
    if (vault_ == nullptr) return;
    const Turn turn(session_);
    const TracedState waiting(session_.recorder(), trace::State::barrier);
    const std::uint8_t own = vote();
    const Outcome& outcome = meet(own != 0 ? std::as_bytes(std::span(&own, 1)) : Bytes());
    ++session_.step;
    std::uint8_t votes = 0;
    for (const Outcome::Value& value : outcome.values) votes |= static_cast<std::uint8_t>(value.bytes.front());
    if (const auto& absences = outcome.tally.absences; absences.size() > absent_.size()) {
      for (const auto& absence : absences) {
        if (absent_.insert(absence.rank).second && !session_.left_out.contains(team_.members()[absence.rank]))
          milestones_at_loss_ = session_.milestones;
      }
    } else if (votes == for_it) {
      take_snapshot();
      meet({});
      schedule_->note_snapshot(session_.link().now());
    }
  }

 private:
  static constexpr std::uint8_t for_it = 1, against_it = 2;

  const Outcome& meet(Bytes value) {
    return session_.job().survive ? team_.meet_the_living("offer()", value) : team_.meet("offer()", value);
  }

  /// A lost rank may have left its part of a step undone, until the program has made up for it.
  std::uint8_t vote() {
    const bool must_wait = saving_.settled < saving_.begun || milestones_at_loss_ == session_.milestones;
    const bool is_due = schedule_->is_due(session_.link().now(), saving_.replaceable) || saving_.wants_snapshot;
    return must_wait ? against_it : is_due ? for_it : 0;
  }

  /// The first living member of each domain that has one.
  std::map<int, int> clerks() const {
    std::map<int, int> by_domain;
    for (int member = 0; member < team_.size(); ++member) {
      if (!absent_.contains(member))
        by_domain.try_emplace(session_.job().seats[team_.members()[member]].domain, member);
    }
    return by_domain;
  }

  void restore() const {
    const std::map<int, int> readers = clerks();
    for (const store::Source& source : vault_->choice.snapshot) {
      const auto reader = readers.find(source.domain);
      if (reader == readers.end())
        throw ResourceError(
            fmt::format("domain {} has a part of the snapshot, and no rank left to read it", source.domain));
      if (reader->second != team_.rank()) continue;
      try {
        snapshot::read_part(*vault_->disk->open(source.files.front().text()), items_);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}; to start afresh, add resume=never", error.what()));
      }
    }
  }

  /// The first part also has the variables, and the shares of the domains in which no rank lives.
  void take_snapshot() {
    const std::map<int, int> writers = clerks();
    const auto own = writers.find(session_.self().domain);
    if (own->second != team_.rank()) return;
    const DefaultArithmetic arithmetic;
    saving_.begun = session_.step;
    saving_.wants_snapshot = false;
    saving_.replaceable = 0;
    const std::uint64_t part = std::distance(writers.begin(), own);
    const auto is_own = [&](int domain) { return writers.contains(domain) ? domain == own->first : part == 0; };
    snapshot::capture(session_, items_, snapshot::contents_of(items_, is_own, part == 0),
                      {session_.step, part, writers.size()});
  }

  const Group world_;
  const std::vector<Dataset> state_;
  const snapshot::Items items_;
  Team& team_ = static_cast<Team&>(*detail::Access::core(world_));
  Session& session_ = team_.session();
  Vault* const vault_ = session_.vault.get();
  Saving& saving_ = session_.link().board().saving;
  std::optional<Schedule> schedule_;
  std::set<int> absent_;
  std::optional<std::uint64_t> milestones_at_loss_;
};

}  // namespace dsm

Checkpoint::Checkpoint(Group world, std::vector<Dataset> state)
    : core_(std::make_shared<dsm::CheckpointCore>(std::move(world), std::move(state))) {}

bool Checkpoint::restored() const { return core_->restored(); }
void Checkpoint::offer() { core_->offer(); }

}  // namespace plenum
