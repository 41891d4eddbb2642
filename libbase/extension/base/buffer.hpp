#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <utility>

namespace plenum::inline base {

using Bytes = std::span<const std::byte>;

/// A growing run of bytes that, unlike a vector, does not clear what it adds.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Bytes bytes) { append(bytes); }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  operator Bytes() const { return {data_, size_}; }

  /// Adds `count` bytes and returns them, for the caller to fill.
  std::byte* grow(std::size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      reserve(std::max({size_ + count, 2 * capacity_, std::size_t{64}}));
    return data_ + std::exchange(size_, size_ + count);
  }
  void append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(grow(bytes.size()), bytes.data(), bytes.size());
  }
  void truncate(std::size_t size) { size_ = size; }
  void assign(Bytes bytes) {
    size_ = 0;
    append(bytes);
  }

  /// Empties it, and gives the memory back if one large message took a lot.
  void clear() {
    size_ = 0;
    if (capacity_ > kept_capacity) Buffer().swap(*this);
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  static constexpr std::size_t kept_capacity = std::size_t{8} << 20;

  void reserve(std::size_t capacity) {
    void* data = std::realloc(data_, capacity);
    if (data == nullptr) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(data);
    capacity_ = capacity;
  }

  std::byte* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace plenum::inline base
