#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <string>

namespace plenum::dsm::files {

/// Tells one file from another of the same name on another node's disk. It is all zeros for all but a regular file.
struct FileIdentity {
  std::uint64_t inode = 0, size = 0;
  std::int64_t seconds = 0, nanoseconds = 0;

  static FileIdentity of(const std::string& path) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 ? of(status) : FileIdentity();
  }
  static FileIdentity of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 ? of(status) : FileIdentity();
  }
  static FileIdentity of(const struct stat& status) {
    if (!S_ISREG(status.st_mode)) return {};
    return {status.st_ino, static_cast<std::uint64_t>(status.st_size), status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }
  bool operator==(const FileIdentity&) const = default;
};

}  // namespace plenum::dsm::files
