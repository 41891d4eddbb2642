#include "sched/broker/stores.hpp"

#include <utility>

namespace plenum::sched {
namespace {

std::uint64_t footprint(const Subtree& tree) { return 2 * sizeof tree + tree.value.size(); }

}  // namespace

void ItemStore::add(std::uint64_t first, ValueList items) {
  const std::uint64_t size = items.size();
  if (size > 0) batches_.emplace_hint(batches_.end(), first + size, Batch{first, size, std::move(items)});
}

void ItemStore::append_to(Blob& out, Interval tasks) const {
  for (auto it = batches_.upper_bound(tasks.begin); it != batches_.end() && it->second.first < tasks.end; ++it) {
    const Batch& batch = it->second;
    const Interval part = overlap(tasks, {batch.first, it->first});
    const auto bytes = batch.items.part({part.begin - batch.first, part.end - batch.first});
    out.insert(out.end(), bytes.begin(), bytes.end());
  }
}

void ItemStore::drop(Interval tasks) {
  for (auto it = batches_.upper_bound(tasks.begin); it != batches_.end() && it->second.first < tasks.end;) {
    it->second.wanted -= overlap(tasks, {it->second.first, it->first}).size();
    it = it->second.wanted == 0 ? batches_.erase(it) : std::next(it);
  }
}

void SubtreeStore::add(std::vector<Subtree> trees) {
  // Two subtrees are apart, or one is within the other and adds nothing.
  for (Subtree& tree : trees) {
    const std::uint64_t end = tree.end();
    auto it = trees_.upper_bound(tree.first);
    if (it != trees_.end() && it->second.first <= tree.first && it->first >= end) continue;
    for (; it != trees_.end() && it->first <= end; it = trees_.erase(it)) bytes_ -= footprint(it->second);
    bytes_ += footprint(tree);
    trees_.emplace_hint(it, end, Kept{std::move(tree)});
  }
}

std::vector<Subtree> SubtreeStore::start_fold() {
  struct Group {
    std::uint64_t first, width;
    std::size_t trees;
  };
  std::vector<Kept*> free;
  std::vector<Group> groups;  // what the free ones would become
  for (auto& [end, tree] : trees_) {
    if (tree.lent) continue;
    free.push_back(&tree);
    Group group{tree.first, end - tree.first, 1};
    for (; !groups.empty(); groups.pop_back()) {
      const Group& left = groups.back();
      if ((group.first & group.width) == 0 || left.width != group.width || left.first + left.width != group.first)
        break;
      group = {left.first, 2 * left.width, left.trees + group.trees};
    }
    groups.push_back(group);
  }

  std::vector<Subtree> copies;
  auto next = free.begin();
  for (const Group& group : groups) {
    for (Kept* tree : std::span(std::exchange(next, next + group.trees), group.trees)) {
      tree->lent = group.trees > 1;
      if (tree->lent) copies.push_back(*tree);
    }
  }
  fold_at_ = std::max(budget_, 2 * bytes_);
  folding_ |= !copies.empty();
  return copies;
}

void SubtreeStore::end_fold(std::vector<Subtree> trees) {
  add(std::move(trees));
  folding_ = false;
  fold_at_ = std::max(budget_, 2 * bytes_);
}

void SubtreeStore::call_in() {
  for (auto& [end, tree] : trees_) tree.lent = false;
  end_fold({});
}

std::vector<Subtree> SubtreeStore::news() {
  std::vector<Subtree> copies;
  for (auto& [end, tree] : trees_) {
    if (std::exchange(tree.is_new, false)) copies.push_back(tree);
  }
  fold_at_ = 0;
  return copies;
}

std::vector<Subtree> SubtreeStore::take() {
  std::vector<Subtree> all;
  all.reserve(trees_.size());
  for (auto& [end, tree] : trees_) all.push_back(std::move(tree));
  trees_.clear();
  bytes_ = 0;
  return all;
}

}  // namespace plenum::sched
