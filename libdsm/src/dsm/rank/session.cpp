#include "dsm/rank/session.hpp"

#include "dsm/rank/array_client.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

Session::Session(std::shared_ptr<const Job> job, int rank, std::unique_ptr<Link> link, std::uint64_t cache_bytes)
    : job_(std::move(job)),
      self_(job_->peer(rank)),
      link_(std::move(link)),
      board_(link_->board()),
      cache_bytes_(cache_bytes) {}

void Session::misuse(std::string_view subject, std::string_view problem) const {
  throw UsageError(fmt::format("rank {}: {}: {}", self_.rank, subject, problem));
}

void Session::throw_doom() const {
  throw RankLost(fmt::format("rank {}: the job cannot go on: {}", self_.rank, board_.reason.data()));
}

void Session::flush() {
  if (open_ && !out_.empty()) link_->send(out_);
  out_.clear();
}

bool Session::wait(Condition ready, Clock::time_point deadline) {
  bool held_true = false;
  link_->wait([&] { return (held_true = ready()) || board_.doomed; }, deadline);
  if (!held_true) check_doom();
  return held_true;
}

/// Sorts what has come, up to the first message that is not for a service.
std::optional<Envelope> Session::next_reply() {
  for (;;) {
    const std::optional<Envelope> envelope = in_.next();
    if (!envelope) {
      if (!link_->has_input()) return std::nullopt;
      link_->receive(in_.stream());
    } else if (envelope->header.tag == tag_of<message::ForService>()) {
      const auto message = unseal<message::ForService>(*envelope);
      service_inboxes_[static_cast<std::size_t>(message.service)].emplace_back(message.bytes);
    } else {
      return envelope;
    }
  }
}

/// Only a doomed job leaves a request unanswered, so only there can a reply be a stale one.
std::optional<Envelope> Session::await(std::uint8_t tag, const std::atomic<bool>& give_up) {
  flush();
  while (!give_up) {
    while (const auto reply = next_reply()) {
      if (reply->header.tag != tag) continue;
      unread_ = false;
      return reply;
    }
    link_->wait([&] { return link_->has_input() || give_up; }, Clock::time_point::max());
  }
  if (&give_up == &board_.doomed) check_doom();
  return std::nullopt;
}

void Session::sync() {
  if (!unread_ || !open_) return;
  post(message::Sync{false});
  await(tag_of<message::Done>(), board_.stopped);
}

void Session::publish_arrays(bool meeting) {
  // The server adds a sharer before it reads a block, so either we see the sharer or its copy has our writes.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  unpublished.drain([meeting](ArrayClient& array) { array.publish(meeting); });
}

void Session::release_globally() {
  publish();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (unread_ || board_.unsettled) fence();
}

void Session::fence() {
  unpaced_bytes_ = 0;
  call<message::Done>(message::Sync{true});
}

std::optional<Buffer> Session::service_message(ServiceId id, std::optional<Clock::time_point> deadline) {
  auto& inbox = service_inboxes_[static_cast<std::size_t>(id)];
  while (inbox.empty()) {
    while (next_reply()) {
    }
    if (!inbox.empty()) break;
    if (!deadline || !wait([&] { return link_->has_input(); }, *deadline)) return std::nullopt;
  }
  Buffer message = std::move(inbox.front());
  inbox.pop_front();
  return message;
}

void Session::divert(Diversion& diversion) {
  diversion_ = &diversion;
  diversion.epoch = last_epoch_ + 1;
  locks_before_diversion_ = locks_held;
  link_->scratch().locks_are_clean.store(locks_held == 0, std::memory_order_relaxed);
  with_write_windows.drain([](ArrayClient& array) { array.writable = {}; });
}

void Session::restore() {
  last_epoch_ = std::exchange(diversion_, nullptr)->epoch;
  link_->scratch().locks_are_clean.store(false, std::memory_order_relaxed);
}

void Session::depart(const message::Depart& depart) {
  publish();
  recorder.close(depart.how == Departure::closed);
  send(depart);
  open_ = false;
  for (const auto& entry : objects) entry.second->on_close();
  client_states_ = {};
}

}  // namespace plenum::dsm
