#include "dsm/server/membership.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

/// Silence is counted in beats, not read from the clock, so that a job that was suspended as a whole goes on.
constexpr int beats_per_lease = 8;

}  // namespace

void Membership::note(const message::Depart& depart) {
  context_.departures.emplace(depart.rank, depart.how);
  any_closed_ |= depart.how == Departure::closed;
  if (depart.how == Departure::lost) context_.board.any_lost = true;
  if (depart.how == Departure::failed && (!failure_ || (failure_->consequence && !depart.consequence)))
    failure_ = depart;
  if (depart.how == Departure::failed && !context_.job.survive) {
    context_.board.status = std::max(context_.board.status.load(), depart.status);
  }
  if (all_left() && !any_closed_ && context_.job.survive) {
    if (!failure_) failure_ = {.status = 1, .reason = "every compute rank was lost; the last one " + depart.reason};
    context_.board.status = failure_->status;
  }
}

void Membership::on(Peer, const message::Expel& expel) {
  if (context_.job.survive && !context_.has_left(expel.rank)) environment_.kill(expel.rank, expel.reason);
}

void Membership::announce_failure() {
  if (!failure_ || std::exchange(announced_, true)) return;
  if (context_.domain == 0) environment_.report(failure_->reason);
  if (!context_.job.survive) {
    context_.board.doom(failure_->reason);
    context_.post.wake_ranks = true;
  }
}

void Membership::stop(const std::string& reason) {
  abandoned_ = true;
  if (all_left()) return;  // no one needs the lost server any more
  context_.board.status = std::max(context_.board.status.load(), 1);
  context_.board.doom(reason);
}

void Membership::on(Peer, const message::Abandon& abandon) { stop(abandon.reason); }

void Membership::abandon(const std::string& reason) {
  if (abandoned_) return;
  if (!all_left()) environment_.report(reason);
  tell_others(message::Abandon{reason});
  stop(reason);
}

void Membership::beat() {
  const int domains = context_.job.domains;
  context_.post.send({(context_.domain + 1) % domains}, message::Heartbeat{});
  if (++silent_beats_ <= beats_per_lease) return;
  abandon(fmt::format("the server of domain {} has been silent for a lease, and its data is lost",
                      (context_.domain + domains - 1) % domains));
}

Clock::time_point Membership::tick(Clock::time_point now) {
  Clock::time_point next = Clock::time_point::max();
  if (failure_ && !announced_) {
    // Ranks that need the failed one hear of it at once. The rest get a moment to fail for their own reasons, or to
    // finish, before every wait is broken off.
    const auto grace = std::min<Clock::duration>(std::chrono::seconds(1), context_.job.lease / 4);
    if (!announce_at_) announce_at_ = now + grace;
    if (now >= *announce_at_) {
      announce_failure();
    } else {
      next = *announce_at_;
    }
  }
  if (context_.job.survive && context_.job.domains > 1) {
    if (now >= next_beat_) {
      next_beat_ = now + context_.job.lease / beats_per_lease;
      beat();
    }
    next = std::min(next, next_beat_);
  }
  return next;
}

void Membership::try_to_finish() {
  if (!all_left() || said_goodbye_) return;
  announce_failure();
  tell_others(message::Goodbye{});
  said_goodbye_ = true;
}

}  // namespace plenum::dsm
