#pragma once

#include "dsm/rank/team.hpp"

#include <plenum/dsm/files.hpp>

#include <string>
#include <vector>

namespace plenum::dsm::files {

/// One of a call's datasets. Exactly one of the two pointers is set.
struct Item {
  std::string name;
  detail::ArrayCore* array;
  detail::VariableCore* variable;
  const Descriptor* object;

  const detail::Type& type() const { return object->spec.type; }
};

std::vector<Item> items_of(const std::vector<Dataset>&);

/// Tells one file from another of the same name on another node's disk.
struct FileIdentity {
  std::uint64_t inode = 0, size = 0;
  std::int64_t seconds = 0, nanoseconds = 0;

  /// All zeros unless `path` is a regular file.
  static FileIdentity of(const std::string& path);
  bool operator==(const FileIdentity&) const = default;
};

/// A group at work on one file. Each rank that can reach the file moves its own share of each array, and rank 0 moves
/// the others' shares. All but leads(), is_beside_leader() and shares() are collective.
class Crew {
 public:
  /// Throws UsageError unless all members name the same action, file and objects.
  Crew(const Group&, std::string_view action, const std::string& file, const std::vector<Item>&);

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
  /// The parts of an array's first dimension that this rank moves.
  std::vector<Range> shares(std::size_t rows) const;

 private:
  std::vector<std::byte> broadcast(Bytes value, int root);

  Team& team_;
  std::string failure_prefix_;
  std::vector<int> served_;  // the ranks whose shares this one moves
};

}  // namespace plenum::dsm::files
