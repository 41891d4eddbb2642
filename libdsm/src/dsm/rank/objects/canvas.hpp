#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace plenum::dsm {

/// Some pages of this process, which it gives back.
class Mapping {
 public:
  /// Zeros that take no memory until they are used. Throws ResourceError.
  explicit Mapping(std::size_t bytes);
  /// The same pages as a part of another, at a second address. Throws ResourceError.
  explicit Mapping(std::span<std::byte> part);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::byte* data() const { return pages_.data() + skew_; }
  /// Whether the program has touched it at this address, since it was made or this was last true.
  bool take_use() const;

 private:
  std::span<std::byte> pages_;
  std::size_t skew_ = 0;
};

/// The memory in which a rank's watched views show some real memory, and its twin: the values that they last passed
/// to or from there. Outside stores that have yet to be passed on, the two agree.
class Canvas {
 public:
  /// Other ranks write to `real` too unless it `is_private`, and then the views must show memory of their own.
  Canvas(std::span<std::byte> real, bool is_private);

  std::byte* real() const { return real_.data(); }
  std::byte* shown() const { return pages_ ? pages_->data() : real(); }
  std::byte* twin() const { return pages_ ? pages_->data() + real_.size() : private_twin_.get(); }
  std::size_t size() const { return real_.size(); }
  bool is_private() const { return !pages_; }

 private:
  std::span<std::byte> real_;
  std::unique_ptr<Mapping> pages_;
  std::unique_ptr<std::byte[]> private_twin_;
};

}  // namespace plenum::dsm
