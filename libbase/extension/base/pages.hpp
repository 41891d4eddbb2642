#pragma once

// Moving a large value without holding it twice.

#include "base/buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace plenum::inline base {

/// Gives private memory back to the system behind a reader that goes through it once. It is zeros afterwards.
class Wake {
 public:
  explicit Wake(const std::byte* start) : kept_(reinterpret_cast<std::uintptr_t>(start)) {}

  /// The reader has no more use for anything before `position`.
  void pass(const std::byte* position) {
    constexpr std::uintptr_t step = 64 << 10;
    const auto end = reinterpret_cast<std::uintptr_t>(position);
    if (end < kept_ + step) return;
    const auto page = static_cast<std::uintptr_t>(getpagesize());
    const std::uintptr_t first = (kept_ + page - 1) / page * page;
    kept_ = end / page * page;
    madvise(reinterpret_cast<void*>(first), kept_ - first, MADV_DONTNEED);
  }

 private:
  std::uintptr_t kept_;
};

/// Calls visit(piece) for pieces of at most `most` bytes, and wipes out what it has passed.
template <class F>
void consume(Bytes bytes, std::size_t most, F visit) {
  for (Wake wake(bytes.data()); !bytes.empty(); wake.pass(bytes.data())) {
    const std::size_t size = std::min(bytes.size(), most);
    visit(std::exchange(bytes, bytes.subspan(size)).first(size));
  }
}

}  // namespace plenum::inline base
