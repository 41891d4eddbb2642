#pragma once

#include "sched/protocol/messages.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace plenum::sched {

/// What a worker's tasks change at once in a recorded run. A record restores the values that those had. That would undo
/// what ranks outside the pool's group have done meanwhile, so their objects make a run one that is not restored.
class Touches {
 public:
  /// `pool` is the path of the pool, within its group. tell() sends to the broker, from any thread.
  Touches(std::string_view pool, std::function<void(const Writes&)> tell)
      : group_prefix_(pool.substr(0, pool.rfind('/') + 1)), tell_(std::move(tell)) {}

  void add(const dsm::Touch& touch, bool is_variable, std::string_view group) {
    if (known_.insert(touch.object).second) {
      const bool is_foreign = !(std::string(group) + '/').starts_with(group_prefix_);
      if (is_variable || is_foreign) tell_({touch, is_foreign});
    }
    if (is_variable) return;
    elements_.push_back(touch);
    if (elements_.size() >= crowded_at_) crowded_at_ = 2 * std::max(least_crowd, thin_out());
  }

  /// The elements since the last call.
  std::vector<dsm::Touch> take() {
    thin_out();
    crowded_at_ = least_crowd;
    return std::exchange(elements_, {});
  }

 private:
  static constexpr std::size_t least_crowd = 4096;

  std::size_t thin_out() {
    std::ranges::sort(elements_);
    elements_.erase(std::unique(elements_.begin(), elements_.end()), elements_.end());
    return elements_.size();
  }

  const std::string group_prefix_;
  const std::function<void(const Writes&)> tell_;
  std::set<dsm::ObjectId> known_;
  std::vector<dsm::Touch> elements_;
  std::size_t crowded_at_ = least_crowd;
};

}  // namespace plenum::sched
