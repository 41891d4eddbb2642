#pragma once

#include "base/buffer.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace plenum::dsm {

/// A stream of bytes from one thread to another, in memory that starts as zeros. Neither side ever waits for the other
/// in here, so a dead or frozen one harms no one.
class ByteRing {
 public:
  static constexpr std::size_t capacity = std::size_t{256} << 10;

  /// Writes as much as fits, and returns how much that was. If it was not all, the reader's next read() says so.
  std::size_t write(Bytes bytes) {
    const std::uint64_t head = head_.load(std::memory_order_relaxed);
    if (head - known_tail_ + bytes.size() > capacity) {
      writer_waits_ = true;
      known_tail_ = tail_.load();
    }
    const std::size_t count = std::min<std::size_t>(bytes.size(), capacity - (head - known_tail_));
    const std::size_t first = std::min(count, capacity - head % capacity);
    std::memcpy(&data_[head % capacity], bytes.data(), first);
    if (count > first) std::memcpy(data_.data(), bytes.data() + first, count - first);
    if (count == bytes.size()) writer_waits_.store(false, std::memory_order_relaxed);
    head_ = head + count;
    return count;
  }
  bool has_room() const { return head_.load(std::memory_order_relaxed) - tail_.load() < capacity; }

  bool has_data() const { return head_.load() != tail_.load(std::memory_order_relaxed); }
  /// Appends all there is. Returns whether the writer has more, and should be woken.
  bool read(Buffer& out) {
    const std::uint64_t tail = tail_.load(std::memory_order_relaxed);
    const std::size_t count = head_.load(std::memory_order_acquire) - tail;
    const std::size_t first = std::min(count, capacity - tail % capacity);
    out.append({&data_[tail % capacity], first});
    out.append({data_.data(), count - first});
    tail_ = tail + count;
    return writer_waits_;
  }
  /// Whether the writer has more, and could now go on.
  bool can_resume() const { return writer_waits_ && has_room(); }

 private:
  alignas(64) std::atomic<std::uint64_t> head_;
  std::uint64_t known_tail_;
  std::atomic<bool> writer_waits_;
  alignas(64) std::atomic<std::uint64_t> tail_;
  alignas(64) std::array<std::byte, capacity> data_;
};

}  // namespace plenum::dsm
