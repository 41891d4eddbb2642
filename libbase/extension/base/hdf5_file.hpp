#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/hdf5.hpp"

namespace plenum::inline base::hdf5 {

/// Takes the bytes of a new file. It keeps its failures to itself, because HDF5 does not recover from them.
class Medium {
 public:
  virtual ~Medium() = default;
  virtual void write(std::uint64_t offset, Bytes bytes, bool is_metadata) noexcept = 0;
  virtual void read(std::uint64_t offset, std::span<std::byte> into) noexcept = 0;
  /// Tells the size of the finished file.
  virtual void resize(std::uint64_t bytes) noexcept = 0;
};

/// An HDF5 file behind a driver of our own. HDF5's drivers give up where flock() fails, as it does on many NFS and DVS
/// mounts; this one gives up only if a writer holds the lock. It must outlive every identifier within the file.
class File {
 public:
  File() = default;
  /// Opens a file to read. If that fails there is no file, and complaint() says why.
  explicit File(const std::string& path);
  /// Makes a file in the format of HDF5 1.10, the first in which all metadata has checksums.
  File(Medium& medium, hid_t creation_properties);
  /// Takes over a file that another driver opened.
  explicit File(Id file) : file_(std::move(file)) {}
  File(File&&) = default;
  File& operator=(File other) noexcept {
    std::swap(driver_, other.driver_);
    std::swap(access_, other.access_);
    std::swap(file_, other.file_);
    return *this;
  }

  bool is_open() const { return file_ >= 0; }
  operator hid_t() const { return file_; }
  /// Finishes a new file, or throws Corrupt.
  void close() { check(H5Fclose(file_.release()), "a new file"); }

 private:
  void prepare(Medium* medium);

  Id driver_, access_, file_;  // HDF5 still uses a file's driver after letting go of it, so the driver is freed last
};

}  // namespace plenum::inline base::hdf5
