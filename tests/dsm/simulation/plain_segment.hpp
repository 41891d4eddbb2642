#pragma once

#include "dsm/memory/segment.hpp"

#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace plenum::test {

/// Ordinary memory with tiny pages, so that small arrays span many.
class PlainSegment final : public dsm::Segment {
 public:
  PlainSegment(std::size_t page, std::size_t size) : page_(page), lines_(size / sizeof(Line)) {}

  std::size_t page_bytes() const override { return page_; }
  std::shared_ptr<std::byte> map(std::uint64_t offset, std::uint64_t size) override {
    if (offset > capacity() || size > capacity() - offset) throw std::out_of_range("the segment ends before this");
    return {std::shared_ptr<std::byte>(), bytes() + offset};
  }
  std::shared_ptr<std::byte> map_privately(std::uint64_t, std::uint64_t) override {
    throw std::logic_error("a task's view of this size needs real pages");
  }
  std::uint64_t capacity() const override { return lines_.size() * sizeof(Line); }
  void extend(std::uint64_t) override {}
  bool discard(std::uint64_t offset, std::uint64_t size) override {
    std::memset(bytes() + offset, 0, size);
    return true;
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::byte* bytes() { return reinterpret_cast<std::byte*>(lines_.data()); }

  std::size_t page_;
  std::vector<Line> lines_;
};

}  // namespace plenum::test
