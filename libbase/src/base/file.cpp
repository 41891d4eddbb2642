#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <thread>

namespace plenum::inline base {

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

void throw_system_error(std::string_view verb, const std::filesystem::path& path) {
  const std::string reason = std::generic_category().message(errno);
  throw ResourceError(fmt::format("cannot {} {}: {}", verb, path.string(), reason));
}

bool stays_locked(const std::filesystem::path& path, std::chrono::steady_clock::time_point until) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  for (; file && flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    if (std::chrono::steady_clock::now() >= until) return true;
  }
  return false;
}

void check_size_limit(std::uint64_t size, const std::filesystem::path& path) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return;
  throw ResourceError(fmt::format("cannot write {}: {}; raise ulimit -f, which allows {} bytes", path.string(),
                                  std::generic_category().message(EFBIG), limit.rlim_cur));
}

std::size_t read_at(const Descriptor& file, std::uint64_t offset, std::span<std::byte> into,
                    const std::filesystem::path& path) {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got = pread(file.get(), into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_system_error("read", path);
    if (got > 0) done += static_cast<std::size_t>(got);
  }
  return done;
}

void write_at(const Descriptor& file, std::uint64_t offset, Bytes bytes, const std::filesystem::path& path) {
  for (std::size_t done = 0; done < bytes.size();) {
    check_size_limit(offset + done + 1, path);  // a write that starts within the limit just ends there
    const ssize_t put = pwrite(file.get(), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) throw_system_error("write", path);
    if (put > 0) done += static_cast<std::size_t>(put);
  }
}

File::File(std::filesystem::path path, int flags, unsigned mode, std::string_view verb)
    : path_(std::move(path)), fd_(::open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode)) {
  if (!fd_) throw_system_error(verb, path_);
}

File File::open(const std::filesystem::path& path) { return {path, O_RDONLY, 0, "open"}; }

File File::create(const std::filesystem::path& path, unsigned mode) {
  return {path, O_RDWR | O_CREAT | O_TRUNC, mode, "create"};
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(fd_.get(), &status) != 0) throw_system_error("examine", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

void File::truncate(std::uint64_t size) const {
  if (ftruncate(fd_.get(), static_cast<off_t>(size)) != 0) throw_system_error("truncate", path_);
}

void File::allocate(std::uint64_t size) const {
  check_size_limit(size, path_);
  errno = posix_fallocate(fd_.get(), 0, static_cast<off_t>(size));
  if (errno != 0) throw_system_error("make room for", path_);
}

void File::sync() const {
  if (fdatasync(fd_.get()) != 0) throw_system_error("write", path_);
}

}  // namespace plenum::inline base
