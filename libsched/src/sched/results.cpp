#include <plenum/sched/results.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace plenum {
namespace {

std::string summarise(const Failures& failures) {
  constexpr std::size_t most_named = 3;
  std::string text = fmt::format("{} {} failed", failures.size(), failures.size() == 1 ? "task" : "tasks");
  for (std::size_t i = 0; i < std::min(failures.size(), most_named); ++i) {
    text += fmt::format("{} task {}: {}", i == 0 ? ":" : ";", failures[i].task, failures[i].reason);
  }
  return failures.size() > most_named ? text + "; ..." : text;
}

}  // namespace

struct Failures::Store {
  detail::FailureList list;
  std::vector<std::size_t> ends{};  // the position after each stretch
};

Failures::Failures(detail::FailureList list) {
  if (list.stretches.empty()) return;
  Store store{std::move(list)};
  store.ends.reserve(store.list.stretches.size());
  std::size_t end = 0;
  for (const auto& stretch : store.list.stretches) store.ends.push_back(end += stretch.count);
  store_ = std::make_shared<const Store>(std::move(store));
}

std::size_t Failures::size() const { return store_ ? store_->ends.back() : 0; }

Failures::Entry Failures::at(std::size_t position) const {
  if (position >= size()) throw std::out_of_range(fmt::format("there is no failure {} among {}", position, size()));
  const auto end = std::ranges::upper_bound(store_->ends, position);
  const auto& stretch = store_->list.stretches[end - store_->ends.begin()];
  return {stretch.end() - (*end - position), store_->list.reasons[stretch.reason], store_};
}

TasksFailed::TasksFailed(Failures failures) : Error(summarise(failures)), failures_(std::move(failures)) {}

}  // namespace plenum
