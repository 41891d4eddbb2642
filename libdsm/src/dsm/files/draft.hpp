#pragma once

#include "dsm/base/wire.hpp"
#include "trace/store/file.hpp"

#include <string>

namespace plenum::dsm::files {

/// The next version of a file, written beside it as FILE.part. Failures are ResourceErrors.
class Draft {
 public:
  /// Starts a draft with all its room set aside, in place of any that a killed job left. It is removed unless
  /// committed.
  Draft(const std::string& file, std::uint64_t bytes);
  /// Joins the draft that another process started, if it can. See is_open().
  explicit Draft(std::string path);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::string& path() const { return path_; }
  bool is_open() const { return static_cast<bool>(file_); }

  void write(std::uint64_t offset, Bytes) const;
  /// Returns once this process's writes are on the disk.
  void sync() const;
  /// Puts the draft in the file's place.
  void commit();

 private:
  void claim();

  std::string target_, path_;  // only the process that started the draft has a target
  trace::Descriptor file_;
};

}  // namespace plenum::dsm::files
