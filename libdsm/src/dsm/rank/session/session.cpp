#include "dsm/rank/session/session.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

Session::Session(std::shared_ptr<const Job> job, int rank, std::unique_ptr<Link> link, std::uint64_t cache_bytes)
    : job_(std::move(job)),
      self_(job_->peer(rank)),
      link_(std::move(link)),
      board_(link_->board()),
      cache_bytes_(cache_bytes) {
  threads_->current();
}

void Session::misuse(std::string_view subject, std::string_view problem) const {
  throw UsageError(fmt::format("rank {}: {}: {}", self_.rank, subject, problem));
}

/// One that another thread is destroying may have writes still to post, which its successor must see.
std::shared_ptr<Attendee> Session::admit(ObjectId id, const std::shared_ptr<Attendee>& fresh) {
  for (;;) {
    std::unique_lock lock(latch_);
    if (auto known = attendees_.try_emplace(id, Known{fresh.get(), fresh}).first->second.attendee.lock()) return known;
    const std::uint64_t seen = dismissals_;
    lock.unlock();
    line_.wait([&] { return dismissals_ != seen; });
  }
}

std::vector<std::shared_ptr<Attendee>> Session::attendees() {
  std::vector<std::shared_ptr<Attendee>> all;
  const std::scoped_lock lock(latch_);
  all.reserve(attendees_.size());
  for (const auto& entry : attendees_) {
    if (auto attendee = entry.second.attendee.lock()) all.push_back(std::move(attendee));
  }
  return all;
}

void Session::dismiss(ObjectId id, const Attendee* attendee) {
  line_.send(message::Detach{id});
  const std::scoped_lock lock(latch_);
  const auto known = attendees_.find(id);
  if (known == attendees_.end() || known->second.address != attendee) return;
  attendees_.erase(known);
  ++dismissals_;
  link_->wake_threads();
}

void Session::depart(const message::Depart& depart) {
  releases_.publish();
  threads_->first_recorder().close(depart.how == Departure::closed);
  line_.send(depart);
  line_.close();
  threads_->close();
  const auto all = attendees();  // they must not be destroyed under the latch
  const std::scoped_lock lock(latch_);
  for (const auto& attendee : all) attendee->on_close();
}

void Turn::refuse() const {
  const char* diversion = session_.detour().name();
  session_.misuse("a collective call",
                  diversion != nullptr ? fmt::format("no thread can make one while the rank is in {}", diversion)
                                       : "another thread of this rank is in one; make them in one thread at a time");
}

}  // namespace plenum::dsm
