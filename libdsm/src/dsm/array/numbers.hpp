#pragma once

// From a type that is known at run time to code for it.

#include "dsm/array/boxes.hpp"

#include <fmt/format.h>

#include <complex>
#include <cstring>

namespace plenum::dsm {

inline bool is_arithmetic(const detail::Type& type) { return type.scalar < detail::Scalar::boolean; }

/// Returns visit(T()) for the T of an arithmetic type.
template <class F>
decltype(auto) with_number(const detail::Type& type, F visit) {
  using detail::Scalar;
  switch (type.scalar) {
    case Scalar::i8: return visit(std::int8_t{});
    case Scalar::i16: return visit(std::int16_t{});
    case Scalar::i32: return visit(std::int32_t{});
    case Scalar::i64: return visit(std::int64_t{});
    case Scalar::u16: return visit(std::uint16_t{});
    case Scalar::u32: return visit(std::uint32_t{});
    case Scalar::u64: return visit(std::uint64_t{});
    case Scalar::f32: return visit(float{});
    case Scalar::f64: return visit(double{});
    case Scalar::c32: return visit(std::complex<float>{});
    case Scalar::c64: return visit(std::complex<double>{});
    default: return visit(std::uint8_t{});
  }
}

template <class T>
T number_at(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Room for a number of any type. All zeros are 0 in each.
using AnyNumber = std::array<std::uint64_t, 2>;

inline AnyNumber one_of(const detail::Type& type) {
  AnyNumber bytes{};
  with_number(type, [&]<class T>(T) {
    const T one(1);
    std::memcpy(bytes.data(), &one, sizeof one);
  });
  return bytes;
}

inline bool is_zero(const detail::Type& type, const void* bytes) {
  return with_number(type, [&]<class T>(T zero) { return number_at<T>(bytes) == zero; });
}

/// With as many digits as tell it from any other of its type. A bool is 0 or 1.
inline std::string describe_number(const detail::Type& type, const void* bytes) {
  return with_number(type, [&]<class T>(T) {
    const T value = number_at<T>(bytes);
    if constexpr (std::is_arithmetic_v<T>) {
      return fmt::format("{}", +value);
    } else {
      return fmt::format("({}, {})", value.real(), value.imag());
    }
  });
}

}  // namespace plenum::dsm
