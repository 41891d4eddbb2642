#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace plenum::dsm {

/// A domain's memory: a sparse range of offsets that reads as zero until it is written.
class Segment {
 public:
  /// Pieces up to this size never cross a multiple of `window_bytes`, so that many can share one mapping.
  static constexpr std::uint64_t shared_window_limit = std::uint64_t{64} << 20;
  static constexpr std::uint64_t window_bytes = std::uint64_t{1} << 30;
  static constexpr std::uint64_t boundless = ~std::uint64_t{0};

  virtual ~Segment() = default;
  virtual std::size_t page_bytes() const = 0;
  /// The memory stays mapped while the result lives. Throws ResourceError.
  virtual std::shared_ptr<std::byte> map(std::uint64_t offset, std::uint64_t size) = 0;

  /// The same for whole pages, but read-only. If the caller makes one writable, a store copies it.
  virtual std::shared_ptr<std::byte> map_privately(std::uint64_t offset, std::uint64_t size) = 0;

  // For the server alone.
  /// How far it can be extended, or `boundless`.
  virtual std::uint64_t capacity() const = 0;
  virtual void extend(std::uint64_t end) = 0;
  /// Gives whole pages back to the system, after which they read as zero. Returns false if it would not take them.
  virtual bool discard(std::uint64_t offset, std::uint64_t size) = 0;
};

}  // namespace plenum::dsm
