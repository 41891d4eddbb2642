#pragma once

#include "sha1.hpp"

#include <cstdint>
#include <string>

namespace plenum::uts {

struct Node {
  Digest state;
  std::uint32_t depth;
  std::uint32_t children;
};

/// A tree of the Unbalanced Tree Search benchmark. A node's hash decides how many children it has.
class Tree {
 public:
  /// Deeper than the benchmark's largest trees. A binomial tree that gets here is taken to have no end.
  static constexpr std::uint32_t deepest = 2'000'000;

  /// From "B,DEPTH,SEED" and "B,Q,M,SEED". They throw UsageError.
  static Tree geometric(const std::string& parameters);
  static Tree binomial(const std::string& parameters);

  Node root() const { return node(sha1(std::array<std::uint32_t, 5>{0, 0, 0, 0, seed_}), 0); }
  Node child(const Node& parent, std::uint32_t index) const;

 private:
  Node node(const Digest& state, std::uint32_t depth) const;

  bool is_geometric_ = false;
  std::uint32_t seed_ = 0;
  std::uint32_t depth_limit_ = 0;  // geometric
  double log_ratio_ = 0;
  std::uint32_t root_children_ = 0, children_ = 0;  // binomial
  double chance_ = 0;
};

}  // namespace plenum::uts
