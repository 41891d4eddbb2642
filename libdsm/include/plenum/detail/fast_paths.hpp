#pragma once

// What lets any thread load or store one element of an array without a call.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace plenum::detail {

/// Where a thread finds its place in the runtime that it used last.
struct ThreadMark {
  const void* runtime = nullptr;
  void* context = nullptr;
  std::uint32_t index = 0;      ///< among that runtime's living threads
  void* memberships = nullptr;  ///< of all the runtimes that it has used
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadMark this_thread;

/// Elements at home, by row-major offset, that one thread may store to. A release by any thread finds `used`.
struct alignas(64) StoreWindow {
  std::size_t begin = 0, size = 0;
  std::atomic<bool> used = false;
  std::uint64_t block = 0;
};

struct FastPaths {
  static constexpr std::size_t hint_width = 32;

  /// If it fails, `out` may have been written.
  template <std::size_t size>
  bool try_load(std::size_t offset, void* out) const {
    if (offset < loadable.load(std::memory_order_relaxed)) {
      std::memcpy(out, base + offset * size, size);
      return true;
    }
    if (offset >= hinted.load(std::memory_order_acquire)) return false;
    const std::uint64_t hint = hints[offset / hint_width].load(std::memory_order_acquire);
    if ((hint >> offset % hint_width & 1) == 0) return false;
    std::memcpy(out, base + offset * size, size);
    std::atomic_thread_fence(std::memory_order_acquire);
    return hint >> hint_width == stamp();
  }

  template <std::size_t size>
  bool try_store(std::size_t offset, const void* value) const {
    if (offset < storable.load(std::memory_order_relaxed)) {
      std::memcpy(base + offset * size, value, size);
      return !views_may_be_copies || is_still_open(storable);
    }
    if (this_thread.index >= window_count.load(std::memory_order_acquire) || this_thread.runtime != runtime)
      return false;
    StoreWindow& window = windows.load(std::memory_order_acquire)[this_thread.index];
    if (offset - window.begin >= window.size) return false;
    std::memcpy(base + offset * size, value, size);
    window.used.store(true, std::memory_order_release);
    return !views_may_be_copies || is_still_open(window_count);
  }

  /// A thread that opens such a view shuts the path, and then copies. A store that it may have missed is made again.
  template <class T>
  static bool is_still_open(const std::atomic<T>& limit) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return limit.load(std::memory_order_relaxed) != 0;
  }

  /// Changes whenever an element that could be loaded no longer can.
  std::uint32_t stamp() const {
    return changes->load(std::memory_order_acquire) + own_changes.load(std::memory_order_acquire);
  }

  std::byte* base = nullptr;
  /// An array in one domain is plain memory, up to these offsets.
  std::atomic<std::size_t> loadable = 0, storable = 0;
  bool views_may_be_copies = false;  ///< its shares are stored apart

  /// Any other has hints, up to this offset. A hint is a stamp, above a bit for each element that could then be loaded.
  std::atomic<std::size_t> hinted = 0;
  const std::atomic<std::uint64_t>* hints = nullptr;
  const std::atomic<std::uint64_t>* changes = nullptr;  ///< counted by the domain's server
  std::atomic<std::uint32_t> own_changes = 0;

  std::atomic<std::uint32_t> window_count = 0;
  std::atomic<StoreWindow*> windows = nullptr;  ///< by thread
  const void* runtime = nullptr;
};

}  // namespace plenum::detail
