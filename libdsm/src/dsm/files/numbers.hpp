#pragma once

#include <plenum/detail/type.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace plenum::dsm::files {

/// Holds any number exactly.
struct Wide {
  long double real, imaginary;
};

/// A type of number.
struct NumberKind {
  const std::byte* (*widen)(const std::byte*, std::span<Wide>);
  std::size_t (*narrow)(std::span<const Wide>, std::byte*&);  // returns how many fitted
  int digits, parts;
  bool is_signed, is_integer;
};

/// Null if the type is no number. To the rest of Plenum `long double` is plain data, but here it is a number.
const NumberKind* kind_of_number(const detail::Type&);

/// Whether every value of one type of number is also a value of the other.
bool always_fits(const NumberKind& from, const NumberKind& to);

/// The first number that a conversion would change.
struct Misfit {
  std::size_t position;
  std::string value;
};

class Encoding;

/// Decodes and converts `count` numbers, and stops at one that would not stay the same. Neither buffer need be aligned.
std::optional<Misfit> convert(const NumberKind& from, const std::byte* in, const Encoding&, const NumberKind& to,
                              std::byte* out, std::size_t count);

}  // namespace plenum::dsm::files
