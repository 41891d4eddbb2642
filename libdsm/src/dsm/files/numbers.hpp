#pragma once

#include <plenum/detail/type.hpp>

#include <cstddef>
#include <optional>
#include <string>

namespace plenum::dsm::files {

/// Whether every value of one type of number is also a value of the other.
bool always_fits(const detail::Type& from, const detail::Type& to);

/// The first number that a conversion would change.
struct Misfit {
  std::size_t position;
  std::string value;
};

/// Converts `count` numbers, and stops at one that would not stay the same. Neither buffer need be aligned.
std::optional<Misfit> convert(detail::Scalar from, const std::byte* in, detail::Scalar to, std::byte* out,
                              std::size_t count);

}  // namespace plenum::dsm::files
