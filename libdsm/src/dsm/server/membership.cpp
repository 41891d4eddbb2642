#include "dsm/server/membership.hpp"

#include "dsm/common/notices.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

/// Silence is counted in beats, not read from the clock, so that a job that was suspended as a whole goes on.
constexpr int beats_per_lease = 8;

constexpr std::string_view stands_still = "its process is stopped, and the job waits for it";

}  // namespace

std::string silence_of_rank(int rank) { return fmt::format("rank {} {}: {}", rank, notice::silence, stands_still); }

std::string silence_of_server(const Job& job, int domain) {
  const ServerProcess& host = job.hosts.at(domain);
  if (host.rank >= 0) return silence_of_rank(host.rank);
  return fmt::format("the server of domain {} (MPI rank {}) {}: {}", domain, host.process, notice::silence,
                     stands_still);
}

void Membership::note(const message::Depart& depart) {
  context_.departures.emplace(depart.rank, depart.how);
  any_closed_ |= depart.how == Departure::closed;
  if (depart.how == Departure::lost) losses_.note(depart);
  if (depart.how == Departure::lost || depart.exits) context_.board.any_lost = true;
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
  if (all_left()) return judge_losses();  // no one needs the lost server any more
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
  context_.post.send({successor()}, message::Heartbeat{});
  if (++silent_beats_ != beats_per_lease + 1) return;
  if (context_.job.survive) {
    abandon(fmt::format("the server of domain {} {}, and its data is lost", predecessor(), notice::silence));
  } else if (!predecessor_done_ && !failure_) {
    environment_.warn(silence_of_server(context_.job, predecessor()));
  }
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
  if (context_.job.domains > 1) {
    const bool is_due = next_beat_ && now >= *next_beat_;
    if (is_due || !next_beat_) next_beat_ = now + context_.job.lease / beats_per_lease;
    if (is_due) beat();
    next = std::min(next, *next_beat_);
  }
  return next;
}

void Membership::try_to_finish() {
  if (!all_left() || said_goodbye_) return;
  announce_failure();
  tell_others(losses_.own_findings());
  said_goodbye_ = true;
  if (finished()) judge_losses();
}

void Membership::on(Peer from, const message::Goodbye& goodbye) {
  ++goodbyes_;
  predecessor_done_ |= from.domain == predecessor();
  losses_.add(goodbye);
  if (finished()) judge_losses();
}

void Membership::judge_losses() {
  const message::Depart* loss = losses_.unmet();
  if (loss == nullptr || failure_ || context_.board.doomed) return;
  const std::string reason = fmt::format(
      "rank {} {}, and no later {} made up for it, so what it had left to do may be missing; run the job again",
      loss->rank, loss->reason, context_.remedies);
  if (context_.domain == 0) environment_.report(reason);
  context_.board.unmet_loss = true;
  context_.board.status = 1;
  context_.board.doom(reason);
}

}  // namespace plenum::dsm
