#include "dsm/files/draft.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <tuple>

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

[[noreturn]] void throw_rival() {
  throw ResourceError("another group or job is saving it now; give each a file of its own");
}

}  // namespace

Draft::Draft(Start /*tag*/, const std::string& file) : target_(final_target(file)), path_(target_ + ".part") {
  claim();
  replacement_.emplace(target_, path_);
  take_permissions(S_IRUSR | S_IWUSR);
}

Draft::Draft(std::string path, const FileIdentity& identity) : path_(std::move(path)) {
  if (FileIdentity::of(path_) != identity) return;
  base::Descriptor file(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  if (FileIdentity::of(file.get()) == identity) file_ = std::move(file);
}

Draft::~Draft() {
  if (replacement_ && !holds_path()) replacement_->disown();
}

bool Draft::holds_path() const { return FileIdentity::of(path_).inode == FileIdentity::of(file_.get()).inode; }

// The lock tells a draft in progress from a dead job's. Where there are no locks, the later of two saves takes the
// name, and the earlier finds that out when it commits.
void Draft::claim() {
  for (;;) {
    const mode_t mode = std::filesystem::exists(target_) ? 0600 : 0666;
    file_ = base::Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    const bool is_new = is_open();
    if (!is_new && errno == EEXIST) {
      file_ = base::Descriptor(open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
      if (!file_ && errno == ENOENT) continue;
    }
    if (!file_) base::throw_system_error("create", path_);
    struct flock lock {};
    lock.l_type = F_WRLCK;
    if (fcntl(file_.get(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) throw_rival();
    if (!holds_path()) continue;  // its owner has just committed it
    if (is_new) return;
    // It is not reused, since some of the dead job's ranks may still be writing to it.
    if (unlink(path_.c_str()) != 0) base::throw_system_error("remove", path_);
  }
}

void Draft::take_permissions(mode_t added) const {
  struct stat old {};
  if (stat(target_.c_str(), &old) != 0) return;
  std::ignore = fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid);
  fchmod(file_.get(), (old.st_mode & 0777) | added);
}

// Some file systems, such as NFS before 4.2, cannot set room aside. There a full disk shows in a write or in sync().
void Draft::resize(std::uint64_t bytes) const {
  base::check_size_limit(bytes, path_);
  const auto size = static_cast<off_t>(bytes);
  const bool is_full = fallocate(file_.get(), 0, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT);
  if (is_full || ftruncate(file_.get(), size) != 0) {
    base::throw_system_error("make room for " + std::to_string(bytes) + " bytes in", path_);
  }
}

void Draft::read(std::uint64_t offset, std::span<std::byte> into) const { base::read_at(file_, offset, into, path_); }

void Draft::write(std::uint64_t offset, Bytes bytes) const {
  base::write_at(file_, offset, bytes, path_);
  // The disk starts on these bytes while the next are copied, but not on the page that those share with them.
  constexpr std::size_t worth_starting = 1 << 18, largest_page = 1 << 16;
  if (bytes.size() < worth_starting) return;
  const auto page_of = [](std::uint64_t place) { return static_cast<off_t>(place - place % largest_page); };
  sync_file_range(file_.get(), page_of(offset), page_of(offset + bytes.size()) - page_of(offset),
                  SYNC_FILE_RANGE_WRITE);
}

void Draft::sync() const {
  if (fdatasync(file_.get()) != 0) base::throw_system_error("write", path_);
}

void Draft::commit() {
  take_permissions(0);
  if (!holds_path()) throw_rival();
  replacement_->commit(base::Durability::machine);
}

}  // namespace plenum::dsm::files
