#pragma once

#include "base/wire.hpp"
#include "sched/protocol/messages.hpp"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace plenum::sched {

/// Results or items as detail::append_value wrote them, by position. It throws Corrupt if they are not all there.
class ValueList {
 public:
  ValueList(Blob bytes, std::uint64_t value_size) : bytes_(std::move(bytes)), value_size_(value_size) {
    if (value_size_ != 0) {
      base::require(bytes_.size() % value_size_ == 0, "a list ends within a value");
      size_ = bytes_.size() / value_size_;
      return;
    }
    starts_.push_back(0);
    for (base::Bytes rest = bytes_, value; !rest.empty(); ++size_) {
      base::unpack(rest, value);
      starts_.push_back(bytes_.size() - rest.size());
    }
  }

  std::uint64_t size() const { return size_; }

  /// One value, ready to decode.
  std::span<const std::byte> operator[](std::uint64_t position) const {
    return part({position, position + 1}).subspan(value_size_ != 0 ? 0 : sizeof(std::uint64_t));
  }

  /// Several values, as a list.
  std::span<const std::byte> part(Interval positions) const {
    base::require(positions.begin <= positions.end && positions.end <= size_, "a list has too few values");
    return {bytes_.data() + start(positions.begin), bytes_.data() + start(positions.end)};
  }

 private:
  std::uint64_t start(std::uint64_t position) const {
    return value_size_ != 0 ? position * value_size_ : starts_[position];
  }

  Blob bytes_;
  std::uint64_t value_size_, size_ = 0;
  std::vector<std::uint64_t> starts_;
};

}  // namespace plenum::sched
