#pragma once

#include <deque>
#include <functional>
#include <unordered_map>
#include <vector>

#include "trace/races/ordering.hpp"

namespace plenum::trace {

/// For each element of each array, the accesses that a later one could still race with. Neighbours with the same
/// history share it, so a box costs little more than one element.
class Shadow {
 public:
  /// Elements from `begin` up to `end`, in row-major order.
  struct Stretch {
    std::uint32_t object;
    std::uint64_t begin, end;
  };
  using OnRace = std::function<void(const Stretch&, const Mark& earlier, const Mark& later)>;

  Shadow(const Ordering& ordering, std::size_t objects, OnRace on_race);

  void add(const Stretch& stretch, const Mark& mark);
  void forget(std::uint32_t object) { pages_[object] = {}; }

 private:
  static constexpr std::uint64_t page_elements = 1024;

  /// Histories are lists, the latest access first, which share their tails. Number 0 is the empty one.
  struct Node {
    [[no_unique_address]] Mark mark;  // so that `next` takes its padding
    std::uint32_t next = 0;
  };
  /// It reaches to the next one's beginning.
  struct Span {
    std::uint32_t begin, history;
  };
  using Page = std::vector<Span>;
  struct Shortcut {
    std::uint32_t from = 0, to = 0;
  };

  void add_to_page(Page& page, const Stretch& stretch, const Mark& mark);
  std::uint32_t extend(std::uint32_t history, const Stretch& stretch, const Mark& mark);
  std::uint32_t make_node(const Mark& mark, std::uint32_t next);
  void collect_garbage();

  const Ordering& ordering_;
  OnRace on_race_;
  std::vector<std::unordered_map<std::uint64_t, Page>> pages_;  // by object
  std::deque<Node> nodes_{1};
  std::vector<std::uint32_t> unused_;
  std::size_t collect_at_;
  std::vector<Shortcut> shortcuts_;  // what an access that raced with nothing made of a history, by their hash
  std::vector<Span> changed_;
  std::vector<std::uint32_t> kept_;
};

}  // namespace plenum::trace
