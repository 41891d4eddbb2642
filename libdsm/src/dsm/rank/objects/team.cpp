#include "dsm/rank/objects/team.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

Team::Team(std::shared_ptr<Session> session, GroupId id, std::string prefix, std::vector<int> members)
    : session_(std::move(session)),
      id_(id),
      prefix_(std::move(prefix)),
      path_(prefix_.substr(0, prefix_.size() - 1)),
      members_(std::move(members)),
      rank_(static_cast<int>(std::ranges::find(members_, session_->self().rank) - members_.begin())),
      exceptions_at_start_(std::uncaught_exceptions()),
      stretches_(stretches_of(session_->job(), members_)) {
  const auto joined = session_->line().call<message::Attached>(message::Join{id_, members_});
  if (!joined.error.empty()) throw ResourceError(joined.error);
  std::shared_ptr<std::byte> slots;
  if (stretches_.size() == 1) slots = session_->link().segment().map(joined.offset, 2 * sizeof(MeetingSlot) * size());
  place_.emplace(*session_, id_, rank_, size(), std::move(slots));
  if (session_->recorder().attached()) {
    handle_ = session_->recorder().define(
        {.type = trace::ObjectType::group, .id = id_, .path = prefix_.empty() ? "world" : path_, .members = members_});
  }
}

Team::~Team() {
  if (!session_->is_open()) return;
  {
    const std::scoped_lock lock(session_->latch());
    session_->teams.erase(id_);
  }
  session_->recorder().forget(handle_);
  const bool unwinding = std::uncaught_exceptions() > exceptions_at_start_;
  session_->line().notify(message::Quit{id_, unwinding ? Departure::failed : Departure::closed});
  // One that the program has asked for may still be in use, and is freed when the runtime closes.
  if (communicator_ && !communicator_lent_) session_->link().free_communicator(*communicator_);
}

std::shared_ptr<Team> Team::world(std::shared_ptr<Session> session) {
  std::vector<int> members = all_ranks(session->job());
  auto team = std::make_shared<Team>(std::move(session), world_group, "", std::move(members));
  team->communicator_ = team->session_->link().create_communicator(team->members_);
  return team;
}

std::string Team::subject() const { return prefix_.empty() ? "the world group" : fmt::format("group '{}'", path_); }

void Team::misuse(std::string_view problem) const { session_->misuse(subject(), problem); }

void Team::check_open() const {
  if (!session_->is_open()) misuse("its runtime is closed; finish with it before close()");
}

void Team::check_path(std::string_view name) const {
  if (prefix_.size() + name.size() <= longest_path) return;
  misuse(fmt::format("a path has at most {} bytes, but this one would have {}", longest_path,
                     prefix_.size() + name.size()));
}

/// MPI would hang if a member died in here, so under `survive` it is put off until the program asks.
void Team::create_communicator() {
  if (!session_->job().survive) communicator_ = session_->link().create_communicator(members_);
}

int Team::comm() {
  check_open();
  if (!communicator_) communicator_ = session_->link().create_communicator(members_);
  communicator_lent_ = true;
  return *communicator_;
}

void Team::check_collective(const Call& call) const {
  check_open();
  if (const char* diversion = session_->detour().name())
    misuse(fmt::format("{} is collective, so {} cannot call it; call it between runs", call.text(), diversion));
}

const Outcome& Team::try_meet(const Call& call) {
  check_collective(call);
  ++meetings_;
  session_->trace_release(trace::Tie::meeting, id_, meetings_);
  const Outcome& outcome = place_->meet(call);
  session_->releases().acquire();
  session_->trace_acquire(trace::Tie::meeting, id_, meetings_);
  return outcome;
}

void Team::refuse(const Outcome& outcome, const Call& call) const {
  const auto& absences = outcome.tally.absences;
  if (!absences.empty()) {
    const auto worst = std::ranges::max(absences, {}, &message::Tally::Absence::how);
    const std::string need = fmt::format("{} needs rank {}", call.text(), members_[worst.rank]);
    if (worst.how == Departure::closed) {
      misuse(need + ", which has closed or dropped the group; every member must make each collective call");
    }
    throw RankLost(fmt::format("rank {}: {}: {}, which {}", session_->self().rank, subject(), need,
                               worst.how == Departure::lost ? "was lost; go on with survivors()" : "failed"));
  }
  const auto [first, second] = std::minmax(outcome.tally.calls[0], outcome.tally.calls[1],
                                           [](const auto& a, const auto& b) { return a.rank < b.rank; });
  misuse(
      fmt::format("mismatched collective calls: rank {} called {}, but rank {} called {}; all members must make the "
                  "same calls in the same order",
                  members_[first.rank], first.text, members_[second.rank], second.text));
}

const Outcome& Team::meet(const Call& call) {
  const Outcome& outcome = try_meet(call);
  if (!outcome.agreed() || !outcome.tally.absences.empty()) refuse(outcome, call);
  return outcome;
}

const Outcome& Team::meet(const std::string& text, Bytes value) {
  return synchronise({detail::hash(text), [&] { return text; }, value});
}

void Team::agree_on(const std::string& text, const std::string& error) {
  const Outcome& outcome = meet(text, std::as_bytes(std::span(error)));
  if (outcome.values.empty()) return;
  const Bytes first = outcome.values.front().bytes;
  throw ResourceError(fmt::format("rank {}: {}: {} failed: {}", session_->self().rank, subject(), text,
                                  std::string_view(reinterpret_cast<const char*>(first.data()), first.size())));
}

void Team::check_views(std::string_view call) const {
  if (session_->writable_views == 0 || !session_->is_open()) return;
  misuse(fmt::format("{} cannot start while a writable view is open; end the view's scope first", call));
}

Lineage& Team::lineage() {
  if (lineage_->step != session_->step) *lineage_ = {std::move(lineage_->name), session_->step};
  return *lineage_;
}

const Outcome& Team::meet_the_living(const std::string& text, Bytes value) {
  const auto give_text = [&] { return text; };
  const Call call{detail::hash(text), give_text, value};
  const Turn turn(*session_);
  const Outcome& outcome = try_meet(call);
  if (!outcome.agreed()) refuse(outcome, call);
  return outcome;
}

const Outcome& Team::synchronise(const Call& call) {
  const TracedState waiting(session_->recorder(), trace::State::barrier);
  const Outcome& outcome = meet(call);
  session_->recorder().since(waiting.started.time_ns, trace::Kind::barrier, handle_);
  return outcome;
}

void Team::barrier() {
  constexpr std::uint64_t signature = detail::hash("barrier()");
  const Turn turn(*session_);
  synchronise({signature, [] { return std::string("barrier()"); }});
}

}  // namespace plenum::dsm
