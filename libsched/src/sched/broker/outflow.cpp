#include "sched/broker/outflow.hpp"

namespace plenum::sched {
namespace {

constexpr std::uint64_t most_sent_bytes = std::uint64_t{4} << 20;

}  // namespace

void Outflow::add(Intervals tasks, Blob values) {
  if (tasks.empty()) return;
  bytes_ += values.size();
  batches_.push_back({std::move(tasks), std::move(values)});
}

void Outflow::set_sink(std::optional<Endpoint> sink) {
  sink_ = sink;
  sent_ = sent_bytes_ = 0;
}

void Outflow::send(Outbox& out) {
  for (; sink_ && sent_ < batches_.size() && sent_bytes_ < most_sent_bytes; ++sent_) {
    sent_bytes_ += batches_[sent_].values.size();
    out.send(*sink_, batches_[sent_]);
  }
}

void Outflow::consumed(std::uint64_t results) {
  base::require(sent_ > 0, "a sink has consumed what it was not sent");
  Delivery& first = batches_.front();
  if ((first.consumed += results) < count(first.tasks)) return;
  bytes_ -= first.values.size();
  sent_bytes_ -= first.values.size();
  --sent_;
  batches_.pop_front();
}

}  // namespace plenum::sched
