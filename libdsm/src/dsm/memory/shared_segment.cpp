#include "dsm/memory/shared_segment.hpp"

#include "dsm/base/even_split.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace plenum::dsm {
namespace {

[[noreturn]] void fail_with_errno(std::string_view what, std::string_view fix) {
  throw ResourceError(fmt::format("cannot {}: {}; {}", what, std::generic_category().message(errno), fix));
}

struct flock lock_on(int number) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  lock.l_start = number;
  lock.l_len = 1;
  return lock;
}

}  // namespace

SharedSegment::SharedSegment() : file_(memfd_create("plenum", MFD_CLOEXEC)), page_(sysconf(_SC_PAGESIZE)) {
  if (file_ < 0) fail_with_errno("create a domain's memory", "check the limit on open files");
}

SharedSegment::SharedSegment(Address address)
    : file_(open(fmt::format("/proc/{}/fd/{}", address.process, address.file).c_str(), O_RDWR | O_CLOEXEC)),
      page_(sysconf(_SC_PAGESIZE)) {
  if (file_ < 0) {
    fail_with_errno("open the domain's memory through /proc",
                    "run a node's ranks as one user in one container, or give each its own domain with "
                    "servers=RANKS,embed=true");
  }
}

SharedSegment::~SharedSegment() { close(file_); }

SharedSegment::Address SharedSegment::address() const { return {getpid(), file_}; }

std::shared_ptr<std::byte> SharedSegment::map_range(std::uint64_t offset, std::uint64_t size) const {
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file_, static_cast<off_t>(offset));
  if (memory == MAP_FAILED)
    fail_with_errno(fmt::format("map {} bytes", size), "raise ulimit -v, or use smaller arrays");
  madvise(memory, size, MADV_DONTDUMP);  // a core dump would fill in every hole
  return {static_cast<std::byte*>(memory), [size](std::byte* mapped) { munmap(mapped, size); }};
}

std::shared_ptr<std::byte> SharedSegment::map(std::uint64_t offset, std::uint64_t size) {
  const bool alone = size > shared_window_limit;
  const std::uint64_t start = alone ? offset : offset - offset % window_bytes;
  const std::scoped_lock lock(mutex_);
  const std::uint64_t key = start + (alone ? 1 : 0);
  std::shared_ptr<std::byte> window = windows_[key].lock();
  if (!window) {
    if (windows_.size() > 2 * windows_after_sweep_) {
      std::erase_if(windows_, [](const auto& entry) { return entry.second.expired(); });
      windows_after_sweep_ = windows_.size();
    }
    windows_[key] = window = map_range(start, alone ? size : window_bytes);
  }
  return {window, window.get() + (offset - start)};
}

void SharedSegment::extend(std::uint64_t end) {
  if (end <= size_) return;
  end = round_up(end, shared_window_limit);
  if (ftruncate(file_, static_cast<off_t>(end)) != 0) fail_with_errno("grow a domain's memory", "raise ulimit -f");
  size_ = end;
}

void SharedSegment::discard(std::uint64_t offset, std::uint64_t size) {
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset), static_cast<off_t>(size));
}

void SharedSegment::mark(int number) {
  struct flock lock = lock_on(number);
  if (fcntl(file_, F_SETLK, &lock) != 0) fail_with_errno("lock a domain's memory", "'survive' needs file locks");
}

pid_t SharedSegment::marker(int number) const {
  struct flock lock = lock_on(number);
  return fcntl(file_, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

}  // namespace plenum::dsm
