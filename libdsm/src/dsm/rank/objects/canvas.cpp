#include "dsm/rank/objects/canvas.hpp"

#include "base/even_split.hpp"
#include "base/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace plenum::dsm {
namespace {

std::span<std::byte> checked_pages(void* start, std::size_t bytes) {
  if (start == MAP_FAILED) base::throw_system_error("map", "the memory that an exact trace needs for a view");
  return {static_cast<std::byte*>(start), bytes};
}

}  // namespace

// Only shared pages can be mapped twice.
Mapping::Mapping(std::size_t bytes)
    : pages_(checked_pages(
          mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), bytes)) {}

Mapping::Mapping(std::span<std::byte> part) : skew_(reinterpret_cast<std::uintptr_t>(part.data()) % getpagesize()) {
  const std::size_t bytes = skew_ + part.size();
  pages_ = checked_pages(mremap(part.data() - skew_, 0, bytes, MREMAP_MAYMOVE), bytes);
}

Mapping::~Mapping() { munmap(pages_.data(), pages_.size()); }

/// The kernel fills a mapping's page table only as it is used, and emptying the table keeps the shared pages.
bool Mapping::take_use() const {
  const base::Descriptor table(open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::uint64_t first = reinterpret_cast<std::uintptr_t>(pages_.data()) / page;
  std::array<std::uint64_t, 512> entries{};
  for (std::uint64_t done = 0, all = divide_up(pages_.size(), page); done < all; done += entries.size()) {
    const auto some = std::span(entries).first(std::min<std::uint64_t>(entries.size(), all - done));
    if (pread(table.get(), some.data(), some.size_bytes(), static_cast<off_t>((first + done) * sizeof some[0])) <= 0)
      return false;
    if (std::ranges::none_of(some, [](std::uint64_t entry) { return entry >> 63 != 0; })) continue;
    madvise(pages_.data(), pages_.size(), MADV_DONTNEED);
    return true;
  }
  return false;
}

Canvas::Canvas(std::span<std::byte> real, bool is_private) : real_(real) {
  if (is_private) {
    private_twin_ = std::make_unique<std::byte[]>(real.size());
  } else {
    pages_ = std::make_unique<Mapping>(2 * real.size());
  }
}

}  // namespace plenum::dsm
