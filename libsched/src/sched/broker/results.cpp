// Where the results of a run's committed tasks go, and how workers are kept from outrunning that.

#include "sched/broker/run.hpp"

#include <algorithm>

namespace plenum::sched {
namespace {

constexpr std::uint64_t most_reserved = std::uint64_t{256} << 20;

}  // namespace

void Run::keep_results(const Intervals& tasks, Blob values) {
  if (spec_.kind == RunKind::stream) return outflow_.add(tasks, std::move(values));
  for (const Interval part : tasks) extend(outcome_.order, part);
  // Growing step by step would leave every smaller size behind in the heap.
  if (outcome_.values.empty() && values.size() < spec_.tasks * spec_.value_size)
    outcome_.values.reserve(std::min(spec_.tasks * spec_.value_size, most_reserved));
  if (outcome_.values.capacity() == 0) {
    outcome_.values = std::move(values);
  } else {
    outcome_.values.insert(outcome_.values.end(), values.begin(), values.end());
  }
}

bool Run::is_backed_up() const {
  return outflow_.bytes() > streamed_bytes_ || (chronicle_ && chronicle_->journal().is_congested());
}

void Run::charge(Slot slot, std::uint64_t bytes) {
  constexpr std::uint64_t worth_a_message = Credit::first / 4;
  std::uint64_t& debt = hands_[slot].debt;
  if (debt < worth_a_message && debt + bytes >= worth_a_message) debtors_.push_back(slot);
  debt += bytes;
}

/// The sink is the lowest member that is left, which may have yet to enter.
void Run::pass_results_on() {
  if (!outflow_.empty() && !outflow_.sink() && !members_.empty()) {
    const auto lowest = static_cast<Endpoint>(members_.front().begin);
    if (std::ranges::any_of(hands_, [&](const Hand& hand) { return hand.present && hand.worker == lowest; }))
      outflow_.set_sink(lowest);
  }
  outflow_.send(out_);
  if (debtors_.empty() || is_backed_up()) return;
  for (const Slot slot : std::exchange(debtors_, {})) {
    if (Hand& hand = hands_[slot]; hand.present) out_.send(hand.worker, Credit{std::exchange(hand.debt, 0)});
  }
}

}  // namespace plenum::sched
