#pragma once

// Files that appear whole or not at all. Every failure is a ResourceError that names the file.

#include <filesystem>

#include "base/file.hpp"

namespace plenum::inline base {

enum class Durability { process, machine };  // whose crash the file must survive

/// Puts a draft in its target's place, or else removes it.
class Replacement {
 public:
  Replacement(std::filesystem::path target, std::filesystem::path draft)
      : target_(std::move(target)), draft_(std::move(draft)) {}
  /// With a draft whose name no other writer has.
  explicit Replacement(const std::filesystem::path& target);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  const std::filesystem::path& draft() const { return draft_; }
  /// The draft's contents must be that durable already.
  void commit(Durability durability);
  /// Leaves the draft alone, since its name has passed to someone else.
  void disown() { draft_.clear(); }

 private:
  std::filesystem::path target_, draft_;
};

/// For a file with one writer, whose draft is FILE.part. Returns the open file.
File publish_file(const std::filesystem::path& path, Bytes bytes, Durability durability);
/// For a file that any number of this user's processes may write, and that is closed to other users.
void publish_private_file(const std::filesystem::path& path, Bytes bytes);

}  // namespace plenum::inline base
