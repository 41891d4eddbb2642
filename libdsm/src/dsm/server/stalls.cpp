#include "dsm/server/stalls.hpp"

namespace plenum::dsm {

Clock::time_point Stalls::tick(Clock::time_point now) {
  constexpr std::chrono::milliseconds calm(100);
  const std::uint64_t epoch = variables_.stall_epoch();
  if (epoch == listed_epoch_ && !owes_list_) return Clock::time_point::max();
  if (look_at_ && now < *look_at_) return *look_at_;
  if (std::exchange(seen_epoch_, epoch) != epoch) return look_at_.emplace(now + calm);
  look_at_.reset();
  const message::Stalled list{listed_epoch_ = epoch, variables_.stalled_ranks()};
  const bool was_listed = std::exchange(listed_any_, !list.ranks.empty());
  if (std::exchange(owes_list_, false) || was_listed || listed_any_) context_.post.send({0}, list);
  return Clock::time_point::max();
}

void Stalls::on(Peer from, const message::Stalled& list) {
  lists_.erase(from.domain);
  if (!list.ranks.empty()) lists_.emplace(from.domain, list);
  recount_if_all_stalled();
}

void Stalls::on_departure(Departure how) {
  any_lost_ |= how != Departure::closed;
  doomed_ |= how == Departure::failed && !context_.job.survive;  // that breaks off every wait, with the true cause
  recount_if_all_stalled();
}

void Stalls::recount_if_all_stalled() {
  has_news_ = awaited_ > 0;
  if (has_news_ || doomed_) return;
  std::set<int> stalled;  // an old list may hold a rank that is stalled elsewhere by now
  for (const auto& entry : lists_) {
    for (const int rank : entry.second.ranks) {
      if (!context_.has_left(rank)) stalled.insert(rank);
    }
  }
  if (stalled.empty() || stalled.size() + context_.departures.size() < context_.job.seats.size()) return;
  recounting_.clear();
  for (int domain = 0; domain < context_.job.domains; ++domain) {
    const message::Stalled* list = find_in(lists_, domain);
    if (list != nullptr) recounting_[domain] = list->epoch;
    context_.post.send({domain}, message::Recount{list != nullptr ? list->epoch : 0});
  }
  awaited_ = context_.job.domains;
  all_hold_ = true;
}

void Stalls::on(Peer from, const message::Recount& recount) {
  variables_.review_stalls();
  const bool has_guests = services_.has_guests();
  guests_objected_ |= has_guests;
  context_.post.send(
      from, message::Recounted{!has_guests && (recount.epoch == 0 || recount.epoch == variables_.stall_epoch())});
}

void Stalls::on(Peer, const message::Recounted& answer) {
  all_hold_ &= answer.holds;
  if (--awaited_ > 0) return;
  if (all_hold_) {
    const auto why = any_lost_ ? message::DeadEnd::after_loss : message::DeadEnd::no_writer;
    for (const auto& [domain, epoch] : recounting_) context_.post.send({domain}, message::Hopeless{epoch, why});
  } else if (has_news_) {
    recount_if_all_stalled();
  }
}

}  // namespace plenum::dsm
