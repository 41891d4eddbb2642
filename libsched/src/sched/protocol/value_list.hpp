#pragma once

#include "sched/protocol/messages.hpp"

#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace plenum::sched {

/// Results or items as detail::append_value wrote them, by position.
class ValueList {
 public:
  ValueList(Blob bytes, std::uint64_t value_size) : bytes_(std::move(bytes)), value_size_(value_size) {
    if (value_size_ != 0) return;
    starts_.push_back(0);
    for (std::uint64_t length = 0; starts_.back() < bytes_.size();) {
      std::memcpy(&length, bytes_.data() + starts_.back(), sizeof length);
      starts_.push_back(starts_.back() + sizeof length + length);
    }
  }

  std::uint64_t size() const { return value_size_ != 0 ? bytes_.size() / value_size_ : starts_.size() - 1; }

  /// One value, ready to decode.
  std::span<const std::byte> operator[](std::uint64_t position) const {
    return part({position, position + 1}).subspan(value_size_ != 0 ? 0 : sizeof(std::uint64_t));
  }

  /// Several values, as a list.
  std::span<const std::byte> part(Interval positions) const {
    return {bytes_.data() + start(positions.begin), bytes_.data() + start(positions.end)};
  }

 private:
  std::uint64_t start(std::uint64_t position) const {
    return value_size_ != 0 ? position * value_size_ : starts_[position];
  }

  Blob bytes_;
  std::uint64_t value_size_;
  std::vector<std::uint64_t> starts_;
};

}  // namespace plenum::sched
