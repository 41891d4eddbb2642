#include "base/memory_file.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <plenum/error.hpp>

namespace plenum::inline base {

Descriptor create_memory_file(const char* name, std::string_view what) {
  Descriptor file(memfd_create(name, MFD_CLOEXEC));
  if (!file) throw_system_error("create", what);
  return file;
}

void resize_memory_file(const Descriptor& file, std::uint64_t size, std::string_view what) {
  if (const std::uint64_t limit = file_size_limit(); size > limit) {
    throw ResourceError(fmt::format("cannot grow {} to {} KiB: the limit on a file's size is {} KiB; raise ulimit -f",
                                    what, size >> 10, limit >> 10));
  }
  if (ftruncate(file.get(), static_cast<off_t>(size)) != 0) throw_system_error("grow", what);
}

std::uint64_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? no_file_size_limit : limit.rlim_cur;
}

}  // namespace plenum::inline base
