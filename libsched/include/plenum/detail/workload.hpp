#pragma once

// The typed ends of a pool's run. All else is in the library, which sees tasks, results and items through Workload.

#include <plenum/detail/codec.hpp>
#include <plenum/detail/type.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace plenum::detail {

using Blob = std::vector<std::byte>;

enum class RunKind : std::uint8_t { for_each, map, reduce, explore, stream };

/// The combined results of the 2^level tasks from `first`, which is a multiple of their number.
struct Subtree {
  std::uint64_t first = 0;
  std::uint32_t level = 0;
  Blob value;

  std::uint64_t end() const { return first + (std::uint64_t{1} << level); }
  auto fields() { return std::tie(first, level, value); }
};

/// Whether two subtrees are the halves of an aligned power of two. No others are combined, so that the tree is the same
/// however the tasks were shared out.
template <class Tree>
bool are_halves(const Tree& left, const Tree& right) {
  const std::uint64_t width = std::uint64_t{1} << right.level;
  return (right.first & width) != 0 && left.level == right.level && left.first + width == right.first;
}

class Workload {
 public:
  /// Runs one task, and appends its result or the items that it pushes to `out`.
  virtual void run(std::size_t task, std::span<const std::byte> item, Blob& out) = 0;
  /// For map and stream: takes a task's committed result.
  virtual void keep(std::size_t /*task*/, std::span<const std::byte> /*result*/) {}
  /// For reduce: adds a subtree to those that the tasks have made.
  virtual void absorb(const Subtree&) {}
  /// For reduce: hands over the subtrees made so far, or forgets them.
  virtual std::vector<Subtree> flush() { return {}; }
  virtual void forget() {}
  /// For reduce: combines these subtrees as far as they go, apart from all others.
  virtual std::vector<Subtree> fold(std::vector<Subtree> trees) { return trees; }

  /// Tells a task from the others of its type, in any launch of the program.
  std::uint64_t origin = 0;
  /// A hash of what the tasks' numbers stand for, on which the members must agree.
  std::uint64_t items = 0;

 protected:
  ~Workload() = default;
};

template <class T>
Blob encoded(const T& value) {
  Blob store;
  const auto bytes = encode(value, store);
  return store.empty() ? Blob(bytes.begin(), bytes.end()) : std::move(store);
}

/// Appends one value of a list: plain data as it is, and anything else after its length.
template <class T>
void append_value(Blob& out, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    const auto bytes = encode(value, out);
    out.insert(out.end(), bytes.begin(), bytes.end());
  } else {
    const std::size_t start = out.size();
    try {
      out.resize(start + sizeof(std::uint64_t));
      const std::uint64_t length = encode(value, out).size();
      std::memcpy(out.data() + start, &length, sizeof length);
    } catch (...) {
      out.resize(start);
      throw;
    }
  }
}

/// A workload made of one function with the signature of run().
template <class Run>
class Tasks : public Workload {
 public:
  explicit Tasks(Run run) : run_(std::move(run)) {}
  void run(std::size_t task, std::span<const std::byte> item, Blob& out) final { run_(task, item, out); }

 private:
  Run run_;
};

/// Calls store(task, result) for each committed result.
template <class R, class F, class Store>
class Mapping final : public Workload {
 public:
  Mapping(F& task, Store& store) : task_(task), store_(store) {}
  void run(std::size_t task, std::span<const std::byte>, Blob& out) override { append_value<R>(out, task_(task)); }
  void keep(std::size_t task, std::span<const std::byte> result) override { store_(task, decode<R>(result)); }

 private:
  F& task_;
  Store& store_;
};

template <class T, class F, class Combine>
class Reduction final : public Workload {
 public:
  Reduction(F& task, Combine& combine) : task_(task), combine_(combine) {}

  void run(std::size_t task, std::span<const std::byte>, Blob&) override { push({task, 0, T(task_(task))}); }
  void absorb(const Subtree& tree) override { push({tree.first, tree.level, decode<T>(tree.value)}); }
  void forget() override { stack_.clear(); }

  std::vector<Subtree> flush() override {
    std::vector<Subtree> trees;
    trees.reserve(stack_.size());
    for (Node& node : stack_) trees.push_back({node.first, node.level, encoded(T(std::move(node.value)))});
    forget();
    return trees;
  }

  std::vector<Subtree> fold(std::vector<Subtree> trees) override {
    Reduction apart(task_, combine_);
    for (Subtree& tree : trees) apart.absorb(Subtree(std::move(tree)));
    return apart.flush();
  }

  /// Once all tasks' subtrees are absorbed in order, one is left for each bit of their number.
  T finish(T total) {
    for (Node& node : stack_) total = T(combine_(std::move(total), std::move(node.value)));
    return total;
  }

 private:
  struct Node {
    std::uint64_t first;
    std::uint32_t level;
    T value;
  };

  void push(Node node) {
    while (!stack_.empty() && are_halves(stack_.back(), node)) {
      Node& left = stack_.back();
      node = {left.first, node.level + 1, T(combine_(std::move(left.value), std::move(node.value)))};
      stack_.pop_back();
    }
    stack_.push_back(std::move(node));
  }

  F& task_;
  Combine& combine_;
  std::vector<Node> stack_;
};

/// Whether a T holds any R that a task returns. Unlike braces, it lets an integer become a wide enough float.
template <class T, class R>
constexpr bool holds_result() {
  if constexpr (std::is_arithmetic_v<T> && std::is_arithmetic_v<R>) {
    const bool widens = std::is_same_v<std::common_type_t<T, R>, T> && sizeof(T) >= sizeof(R);
    return widens || requires(R result) { T{result}; };
  } else {
    return true;
  }
}

}  // namespace plenum::detail
