#pragma once

#include "dsm/files/identity.hpp"
#include "dsm/files/item.hpp"
#include "dsm/rank/objects/team.hpp"

#include <plenum/dsm/files.hpp>

#include <string>
#include <vector>

namespace plenum::dsm::files {

/// A group at work on one file. Each rank that can reach the file moves its own share of each array, and rank 0 moves
/// the others' shares. All but leads(), is_beside_leader() and shares() are collective.
class Crew {
 public:
  /// Throws UsageError unless all members name the same action, file, objects and manner, and patches are in bounds.
  Crew(const Group&, std::string_view action, const std::string& file, const std::vector<Item>&,
       std::string_view manner = {});

  bool leads() const { return team_.rank() == 0; }
  bool is_beside_leader() const;

  /// Runs a step. If it throws on any rank, all throw the lowest such rank's error, after "cannot <action> <file>".
  void together(detail::FunctionRef<void()> step);

  /// Gives every rank the value that rank 0 has.
  template <class T>
  void share(T& value) {
    Buffer bytes;
    if (leads()) pack(bytes, value);
    const std::vector<std::byte> shared = broadcast(bytes, 0);
    value = unpacked<T>(shared);
  }

  /// Learns which ranks have the file open. Rank 0 must.
  void enrol(bool has_file);
  /// The parts of an item's box that this rank moves, counted from its corner. They differ in the first dimension.
  std::vector<Bounds> shares(const Item&) const;

 private:
  std::vector<std::byte> broadcast(Bytes value, int root);

  Team& team_;
  const Turn turn_{team_.session()};
  std::string failure_prefix_;
  std::vector<int> served_;  // the ranks whose shares this one moves
};

}  // namespace plenum::dsm::files
