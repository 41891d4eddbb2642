#include "dsm/memory/shared_segment.hpp"

#include "base/even_split.hpp"
#include "base/memory_file.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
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

static_assert(Segment::boundless == base::no_file_size_limit);

SharedSegment::SharedSegment() : SharedSegment(base::create_memory_file("plenum", "a domain's memory")) {}

SharedSegment::SharedSegment(base::Descriptor file)
    : file_(std::move(file)), page_(sysconf(_SC_PAGESIZE)), capacity_(base::file_size_limit()) {}

std::shared_ptr<std::byte> SharedSegment::map_range(std::uint64_t offset, std::uint64_t size, int protection,
                                                    int sharing) const {
  void* memory = mmap(nullptr, size, protection, sharing | MAP_NORESERVE, file_.get(), static_cast<off_t>(offset));
  if (memory == MAP_FAILED)
    fail_with_errno(fmt::format("map {} bytes", size), "raise ulimit -v, or use smaller arrays");
  madvise(memory, size, MADV_DONTDUMP);  // a core dump would fill in every hole
  return {static_cast<std::byte*>(memory), [size](std::byte* mapped) { munmap(mapped, size); }};
}

std::shared_ptr<std::byte> SharedSegment::map(std::uint64_t offset, std::uint64_t size) {
  const bool alone = size > shared_window_limit;
  const std::uint64_t start = alone ? offset : offset - offset % window_bytes;
  const std::scoped_lock lock(mutex_);
  const std::pair key(start, alone ? size : window_bytes);
  std::shared_ptr<std::byte> window = windows_[key].lock();
  if (!window) {
    if (windows_.size() > 2 * windows_after_sweep_) {
      std::erase_if(windows_, [](const auto& entry) { return entry.second.expired(); });
      windows_after_sweep_ = windows_.size();
    }
    windows_[key] = window = map_range(key.first, key.second, PROT_READ | PROT_WRITE, MAP_SHARED);
  }
  return {window, window.get() + (offset - start)};
}

std::shared_ptr<std::byte> SharedSegment::map_privately(std::uint64_t offset, std::uint64_t size) {
  return map_range(offset, size, PROT_READ, MAP_PRIVATE);
}

void SharedSegment::extend(std::uint64_t end) {
  if (end <= size_) return;
  end = std::max(end, std::min(round_up(end, shared_window_limit), capacity_));
  base::resize_memory_file(file_, end, "a domain's memory");
  size_ = end;
}

bool SharedSegment::discard(std::uint64_t offset, std::uint64_t size) {
  return fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                   static_cast<off_t>(size)) == 0;
}

void SharedSegment::mark(int number) {
  struct flock lock = lock_on(number);
  if (fcntl(file_.get(), F_SETLK, &lock) != 0) fail_with_errno("lock a domain's memory", "'survive' needs file locks");
}

pid_t SharedSegment::marker(int number) const {
  struct flock lock = lock_on(number);
  return fcntl(file_.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

}  // namespace plenum::dsm
