#pragma once

#include <string>
#include <utility>

namespace plenum {

/// Where a task may run. See Pool::bind.
struct Place {
  enum class Kind { anywhere, rank, node, node_of, labelled };

  static Place anywhere() { return {}; }
  /// Only on this rank of the pool's group.
  static Place rank(int rank) { return {Kind::rank, rank}; }
  /// On any member on this node. Nodes count from 0, as in the names that split(Locality::node) gives.
  static Place node(int node) { return {Kind::node, node}; }
  /// On any member that shares a node with this rank of the pool's group.
  static Place node_of(int rank) { return {Kind::node_of, rank}; }
  /// On a late worker from a machine with this label. Only a NamedTask can run there.
  static Place labelled(std::string label) { return {Kind::labelled, 0, std::move(label)}; }

  Kind kind = Kind::anywhere;
  int number = 0;
  std::string label{};
};

}  // namespace plenum
