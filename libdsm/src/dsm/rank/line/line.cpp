#include "dsm/rank/line/line.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

constinit thread_local Waiter* Waiter::current_ = nullptr;

void Line::throw_doom() const {
  if (!board_.doomed) throw RankLost(fmt::format("rank {}: the call was interrupted", rank_));
  throw RankLost(fmt::format("rank {}: the job cannot go on: {}", rank_, board_.reason.data()));
}

void Line::send_queued() {
  if (is_open() && !out_.empty()) link_.send(out_);
  out_.clear();
}

bool Line::wait(Condition ready, Clock::time_point deadline) {
  bool held_true = false;
  link_.wait([&] { return (held_true = ready()) || is_doomed(); }, deadline);
  if (!held_true) check_doom();
  return held_true;
}

std::uint32_t Line::enrol(Request& request) {
  const std::scoped_lock lock(receiving_);
  if (free_numbers_.empty()) {
    if (requests_.size() > Header::most_requests) {
      check_doom();
      throw ResourceError(
          fmt::format("rank {}: its threads have more than {} requests under way", rank_, Header::most_requests));
    }
    free_numbers_.push_back(requests_.size());
    requests_.emplace_back();
  }
  const std::uint32_t number = free_numbers_.back();
  free_numbers_.pop_back();
  requests_[number] = &request;
  return number;
}

void Line::deliver(const Envelope& envelope) {
  if (envelope.header.tag == tag_of<message::ForService>()) {
    const auto message = unseal<message::ForService>(envelope);
    Mailbox& mailbox = mailboxes_.at(static_cast<std::size_t>(message.service));
    mailbox.messages.emplace_back(message.bytes);
    mailbox.has_mail = true;
    return;
  }
  const std::uint32_t number = envelope.header.request;
  Request* request = requests_.at(number);
  if (request != nullptr) request->take_(envelope);
  if (envelope.header.tag == tag_of<message::ReadPiece>()) return;
  requests_[number] = nullptr;
  free_numbers_.push_back(number);
  if (request == nullptr) return;
  heard_.store(std::max(heard_.load(), request->position_.load()), std::memory_order_release);
  request->answered_ = true;  // its thread may destroy it from here on
}

bool Line::take_directly(const Envelope& envelope) {
  {
    const std::unique_lock lock(receiving_, std::try_to_lock);
    if (!lock || !in_.empty() || link_.has_input()) return false;
    deliver(envelope);
  }
  link_.wake_threads();
  return true;
}

void Line::read_input() {
  {
    const std::scoped_lock lock(receiving_);
    if (link_.has_input()) link_.receive(in_.stream());
    while (const auto envelope = in_.next()) deliver(*envelope);
  }
  link_.wake_threads();
}

void Line::sync() {
  if (has_unread() && is_open())
    Request(*this, message::Sync{false}, [](const Envelope&) {}).await_unless([this] { return board_.stopped.load(); });
}

std::optional<Buffer> Line::service_message(ServiceId id, std::optional<Clock::time_point> deadline) {
  Mailbox& mailbox = mailboxes_[static_cast<std::size_t>(id)];
  while (!mailbox.has_mail) {
    if (link_.has_input()) {
      read_input();
    } else if (!deadline || !wait([&] { return mailbox.has_mail || link_.has_input(); }, *deadline)) {
      return std::nullopt;
    }
  }
  const std::scoped_lock lock(receiving_);
  Buffer message = std::move(mailbox.messages.front());
  mailbox.messages.pop_front();
  mailbox.has_mail.store(!mailbox.messages.empty(), std::memory_order_relaxed);
  return message;
}

Line::Request::~Request() {
  if (answered_) return;
  const std::scoped_lock lock(line_.receiving_);
  if (!answered_) line_.requests_[number_] = nullptr;
}

void Line::Request::await_unless(Condition give_up) {
  Link& link = line_.link_;
  while (!answered_ && !give_up()) {
    if (link.has_input()) {
      line_.read_input();
    } else {
      link.wait([&] { return answered_ || link.has_input() || give_up(); }, Clock::time_point::max());
    }
  }
}

bool Line::Request::poll() {
  Link& link = line_.link_;
  line_.wait([&] { return answered_ || link.has_input(); }, link.now());  // which also gives the server a turn
  if (link.has_input()) line_.read_input();
  return answered_;
}

void Line::Request::await() {
  await_unless([this] { return line_.is_doomed(); });
  if (!answered_) line_.throw_doom();
}

}  // namespace plenum::dsm
