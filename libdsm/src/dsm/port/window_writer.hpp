#pragma once

#include "dsm/port/window.hpp"
#include "dsm/port/window_access.hpp"

namespace plenum::dsm {

/// One call's stores or sums into one share of a window: in place, or as ops that leave before the call returns.
class WindowWriter {
 public:
  WindowWriter(const WindowAccess&, const Window::Sum*);

  /// The offset and the plane count in bytes.
  void write(std::uint64_t offset, const std::byte* values, const Plane&);
  /// Sends what has been written for another domain.
  void flush();

 private:
  /// Copies the rows to `out`, with no gaps, and scales them there.
  void prepare(const std::byte* values, const Plane&, std::byte* out) const;
  void add_in_place(std::uint64_t offset, const std::byte* values, const Plane&) const;

  const WindowAccess& access_;
  const Window::Sum* sum_;
  detail::Type real_;  // complex numbers are added as their parts
  bool scales_ = false;
  Buffer ops_;
};

}  // namespace plenum::dsm
