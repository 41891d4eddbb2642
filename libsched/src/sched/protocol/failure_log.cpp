#include "sched/protocol/failure_log.hpp"

#include <limits>
#include <utility>

namespace plenum::sched {

void FailureLog::add(Interval tasks, const std::string& reason) {
  constexpr std::uint64_t longest = std::numeric_limits<std::uint32_t>::max();
  const std::uint32_t number = numbers_.try_emplace(reason, numbers_.size()).first->second;
  while (!tasks.empty()) {
    const auto continues = [&](const FailureList::Stretch& last) {
      return last.reason == number && last.end() == tasks.begin && last.count < longest;
    };
    if (empty() || !continues(stretches_.back())) stretches_.push_back({tasks.begin, 0, number});
    stretches_.back().count = std::min(stretches_.back().count + tasks.size(), longest);
    tasks.begin = stretches_.back().end();
  }
}

FailureList FailureLog::take() {
  FailureList list{std::exchange(stretches_, {}), std::vector<std::string>(numbers_.size())};
  std::ranges::sort(list.stretches, {}, &FailureList::Stretch::first);
  while (!numbers_.empty()) {
    auto entry = numbers_.extract(numbers_.begin());
    list.reasons[entry.mapped()] = std::move(entry.key());
  }
  return list;
}

}  // namespace plenum::sched
