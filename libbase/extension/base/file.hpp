#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

#include "base/buffer.hpp"
#include "plenum/error.hpp"

namespace plenum::inline base {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// Throws ResourceError: "cannot <verb> <path>: <what errno says>".
[[noreturn]] void throw_system_error(std::string_view verb, const std::filesystem::path& path);

/// Throws such an error if `ulimit -f` allows no file of this size. The system would raise SIGXFSZ instead.
void check_size_limit(std::uint64_t size, const std::filesystem::path& path);

/// Whether another holds an exclusive flock on the file for that long. A file system without locks shows no holder.
bool stays_locked(const std::filesystem::path& path, std::chrono::steady_clock::time_point until);

/// Returns how much was read, which is less than asked for only at the end of the file. `path` is for the error.
std::size_t read_at(const Descriptor& file, std::uint64_t offset, std::span<std::byte> into,
                    const std::filesystem::path& path);
void write_at(const Descriptor& file, std::uint64_t offset, Bytes bytes, const std::filesystem::path& path);

/// A regular file. Every failure is a ResourceError that names it.
class File {
 public:
  static File open(const std::filesystem::path& path);
  /// Empties the file if it exists.
  static File create(const std::filesystem::path& path, unsigned mode = 0666);

  int descriptor() const { return fd_.get(); }
  std::uint64_t size() const;
  std::size_t read(std::uint64_t offset, std::span<std::byte> into) const { return read_at(fd_, offset, into, path_); }
  void write(std::uint64_t offset, Bytes bytes) const { write_at(fd_, offset, bytes, path_); }
  void truncate(std::uint64_t size) const;
  /// Sets disk space aside.
  void allocate(std::uint64_t size) const;
  void sync() const;
  /// For errors, once it has been renamed.
  void note_name(const std::filesystem::path& path) { path_ = path; }

 private:
  File(std::filesystem::path path, int flags, unsigned mode, std::string_view verb);

  std::filesystem::path path_;
  Descriptor fd_;
};

}  // namespace plenum::inline base
