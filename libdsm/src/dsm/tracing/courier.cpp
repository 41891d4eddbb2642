#include "dsm/tracing/courier.hpp"

#include "trace/record/recorder.hpp"

#include <algorithm>

namespace plenum::dsm {

Courier::Courier(ServiceHost& host, const TracePlan& plan, trace::RingSet& rings)
    : host_(host), plan_(plan), rings_(rings) {
  const int post = plan.post_of_domain[host.domain()];
  if (plan.posts[post].gateway != host.domain()) return;
  post_ = trace::Connection::to_post(plan.supervision.run.name, post);
  if (post_) post_->send({.type = trace::Message::Type::link});
}

void Courier::on_message(Peer, Bytes message) {
  if (!post_) return;
  post_->send(trace::decode<trace::Message>(message));
  rings_.wake_collector();
  heard_ = true;
}

/// A relay's last batch has to leave while this server still sends, so the server's own record ends here.
void Courier::on_departure(int, Departure, const std::string&) {
  if (++ranks_left_ < host_.job().ranks()) return;
  if (trace::Recorder* recorder = host_.recorder()) recorder->close();
  heard_ = true;
}

/// The post cannot wake this server, so its socket is polled: often after a message, and ever less so in a lull.
Clock::time_point Courier::tick(Clock::time_point now) {
  using namespace std::chrono_literals;
  if (!post_) return Clock::time_point::max();
  if (std::exchange(heard_, false)) {
    last_message_ = now;
    next_look_ = std::min(next_look_, now + 200us);
  }
  if (now < next_look_) return next_look_;

  while (const std::optional<trace::Message> message = post_->receive()) {
    host_.send({plan_.posts.at(message->to).gateway}, trace::encode(*message));
    last_message_ = now;
  }
  const bool is_frozen = ranks_left_ == host_.job().ranks() && now - last_message_ > 10s;
  if (!post_->open() || is_frozen) {
    post_.reset();
    return Clock::time_point::max();
  }
  next_look_ = now + (post_->busy() ? 200us : std::clamp<Clock::duration>((now - last_message_) / 2, 200us, 20ms));
  return next_look_;
}

}  // namespace plenum::dsm
