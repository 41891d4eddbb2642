#pragma once

#include "base/buffer.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace plenum::dsm::store {

/// It stays readable after its name has gone.
class DiskFile {
 public:
  virtual ~DiskFile() = default;
  virtual std::uint64_t size() const = 0;
  /// Returns less than was asked for only at the end.
  virtual std::size_t read(std::uint64_t offset, std::span<std::byte> into) const = 0;
  virtual void write(std::uint64_t offset, Bytes) = 0;
  virtual void sync() = 0;
};
using FileHandle = std::shared_ptr<DiskFile>;

/// The job's directory, as one domain sees it. Any threads may use it. Failures are ResourceErrors.
class Disk {
 public:
  virtual ~Disk() = default;
  virtual std::vector<std::string> list() const = 0;
  virtual FileHandle open(const std::string& name) const = 0;
  virtual FileHandle create(const std::string& name) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& name) noexcept = 0;
  /// Makes what has happened to names outlast a loss of power.
  virtual void sync_names() = 0;
};

std::shared_ptr<Disk> open_directory(std::filesystem::path);

/// A file that gets its name once it is whole, and is removed if it never is.
class Draft {
 public:
  Draft(Disk&, std::string name);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const FileHandle& file() const { return file_; }
  void commit();

 private:
  Disk& disk_;
  std::string name_, draft_;
  FileHandle file_;
};

inline constexpr std::string_view draft_suffix = ".part";

}  // namespace plenum::dsm::store
