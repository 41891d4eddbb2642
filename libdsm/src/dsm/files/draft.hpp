#pragma once

#include "base/replacement.hpp"
#include "base/wire.hpp"
#include "dsm/files/identity.hpp"

#include <optional>
#include <string>

namespace plenum::dsm::files {

/// The next version of a file, written beside it as FILE.part. Failures are ResourceErrors.
class Draft {
 public:
  struct Start {};

  /// Starts an empty draft, in place of any that a killed job left. It is removed unless committed.
  Draft(Start, const std::string& file);
  /// Joins the draft that another process started, if it can. See is_open().
  Draft(std::string path, const FileIdentity&);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::string& path() const { return path_; }
  const std::string& target() const { return target_; }
  bool is_open() const { return static_cast<bool>(file_); }

  /// Sets all its room aside.
  void resize(std::uint64_t bytes) const;
  /// Leaves what lies past the end as it is.
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  void write(std::uint64_t offset, Bytes) const;
  /// Returns once this process's writes are on the disk.
  void sync() const;
  /// Puts the draft in the file's place.
  void commit();

 private:
  void claim();
  bool holds_path() const;
  void take_permissions(mode_t added) const;

  std::string target_, path_;  // only the process that started the draft has a target
  base::Descriptor file_;
  std::optional<base::Replacement> replacement_;
};

}  // namespace plenum::dsm::files
