#include "dsm/files/draft.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace plenum::dsm::files {
namespace {

/// Follows links, even to a file that is yet to be made, so that a save does not replace the link.
std::filesystem::path final_target(std::filesystem::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && is_symlink(path); ++links) path = path.parent_path() / read_symlink(path);
  path = absolute(path);
  if (exists(path) && !is_regular_file(path)) throw UsageError("it is not a regular file; name one, such as state.h5");
  if (!is_directory(path.parent_path())) {
    throw UsageError("there is no directory " + path.parent_path().string() + "; create it first");
  }
  return path;
}

}  // namespace

Draft::Draft(const std::string& file, std::uint64_t bytes) : target_(final_target(file)), path_(target_ + ".part") {
  claim();
  const auto size = static_cast<off_t>(bytes);
  if (fallocate(file_.get(), 0, 0, size) == 0 || (errno == EOPNOTSUPP && ftruncate(file_.get(), size) == 0)) return;
  const int cause = errno;
  unlink(path_.c_str());
  errno = cause;
  trace::throw_system_error("make room for " + std::to_string(bytes) + " bytes in", path_);
}

Draft::Draft(std::string path) : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CLOEXEC)) {}

Draft::~Draft() {
  if (!target_.empty()) unlink(path_.c_str());
}

// The lock tells a draft in progress from a dead job's. A file system that has no locks goes without.
void Draft::claim() {
  for (;;) {
    file_ = trace::Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
    struct stat held {
    }, named{};
    if (!file_) trace::throw_system_error("create", path_);
    struct flock lock {};
    lock.l_type = F_WRLCK;
    if (fcntl(file_.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) {
      throw ResourceError("another group or job is saving it now; give each a file of its own");
    }
    if (fstat(file_.get(), &held) != 0) trace::throw_system_error("examine", path_);
    if (stat(path_.c_str(), &named) != 0 || named.st_ino != held.st_ino) continue;  // its owner has just committed it
    if (held.st_size == 0) return;
    // It is not reused, since some of the dead job's ranks may still be writing to it.
    if (unlink(path_.c_str()) != 0) trace::throw_system_error("remove", path_);
  }
}

void Draft::write(std::uint64_t offset, Bytes bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t put =
        pwrite(file_.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) trace::throw_system_error("write", path_);
    if (put > 0) done += static_cast<std::size_t>(put);
  }
  // The disk starts on these bytes while the next are copied.
  constexpr std::size_t worth_starting = 1 << 20;
  if (bytes.size() >= worth_starting) {
    sync_file_range(file_.get(), static_cast<off_t>(offset), static_cast<off_t>(bytes.size()), SYNC_FILE_RANGE_WRITE);
  }
}

void Draft::sync() const {
  if (fdatasync(file_.get()) != 0) trace::throw_system_error("write", path_);
}

void Draft::commit() {
  struct stat old {};
  if (stat(target_.c_str(), &old) == 0) fchmod(file_.get(), old.st_mode & 0777);
  if (std::rename(path_.c_str(), target_.c_str()) != 0) trace::throw_system_error("replace", target_);
  const std::filesystem::path folder = std::filesystem::path(std::exchange(target_, {})).parent_path();
  const trace::Descriptor directory(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory) fsync(directory.get());
}

}  // namespace plenum::dsm::files
