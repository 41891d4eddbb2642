#pragma once

#include "sched/protocol/messages.hpp"

namespace plenum::sched {

/// A late worker's part in a run. If it lacks a reduce's function, each result is a subtree of its own.
class NamedWork final : public detail::Workload {
 public:
  explicit NamedWork(const Spec& spec) : kind_(spec.kind), prefix_(spec.value_size == 0 ? sizeof(std::uint64_t) : 0) {}

  void run(std::size_t index, base::Bytes item, Blob& out) override {
    if (kind_ != RunKind::for_each && kind_ != RunKind::reduce) return task(index, item, out);
    result_.clear();
    task(index, item, result_);
    if (kind_ != RunKind::reduce) return;
    Subtree tree{index, 0, Blob(result_.begin() + prefix_, result_.end())};
    for (; combine && !trees_.empty() && detail::are_halves(trees_.back(), tree); trees_.pop_back())
      tree = {trees_.back().first, tree.level + 1, combine(trees_.back().value, tree.value)};
    trees_.push_back(std::move(tree));
  }
  std::vector<Subtree> flush() override { return std::exchange(trees_, {}); }
  void forget() override { trees_.clear(); }

  detail::ErasedTask task;
  detail::ErasedCombine combine;

 private:
  RunKind kind_;
  std::ptrdiff_t prefix_;
  Blob result_;
  std::vector<Subtree> trees_;
};

}  // namespace plenum::sched
