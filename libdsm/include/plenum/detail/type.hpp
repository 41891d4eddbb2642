#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <typeinfo>

namespace plenum::detail {

enum class Scalar : std::uint8_t {
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f32,
  f64,
  c32,
  c64,
  boolean,
  plain,
  serialised
};

/// What the library knows of a user's type: enough to copy it, do arithmetic on it and tell it from another.
struct Type {
  std::uint64_t size = 0;  ///< in bytes; 0 if serialised
  std::uint64_t name = 0;  ///< a hash of the name of a plain or serialised type; 0 matches any name
  Scalar scalar = Scalar::plain;
};

constexpr std::uint64_t hash(std::string_view text) {
  std::uint64_t value = 0xcbf29ce484222325;  // FNV-1a
  for (char c : text) value = (value ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return value;
}

template <class T>
constexpr Scalar scalar_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Scalar::boolean;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    return static_cast<Scalar>((std::is_signed_v<T> ? 0 : 4) + std::countr_zero(sizeof(T)));
  } else if constexpr (std::is_same_v<T, float>) {
    return Scalar::f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Scalar::f64;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return Scalar::c32;
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return Scalar::c64;
  } else {
    return std::is_trivially_copyable_v<T> ? Scalar::plain : Scalar::serialised;
  }
}

template <class T>
Type type_of() {
  constexpr Scalar scalar = scalar_of<T>();
  return {scalar == Scalar::serialised ? 0 : sizeof(T), scalar >= Scalar::plain ? hash(typeid(T).name()) : 0, scalar};
}

/// A type that atomics work on.
template <class T>
inline constexpr bool is_number = scalar_of<T>() <= Scalar::f64 || std::is_same_v<T, bool>;

/// A type that accumulates and reductions work on. Complex numbers can only be summed.
template <class T>
inline constexpr bool is_combinable = scalar_of<T>() < Scalar::plain;

template <class T>
inline constexpr bool is_address = std::is_pointer_v<T>;
template <class C, class Traits>
inline constexpr bool is_address<std::basic_string_view<C, Traits>> = true;
template <class T>
requires requires {
  typename T::element_type;
  T::extent;
}
inline constexpr bool is_address<T> = true;  // std::span

template <class T>
constexpr bool check_shareable() {
  static_assert(!is_address<std::remove_cv_t<T>>,
                "a pointer, string_view or span means nothing on another rank: share the data itself, such as a "
                "std::string or std::vector");
  return true;
}

/// Room for a trivially copyable T that needs no default constructor.
template <class T>
union Uninitialised {
  Uninitialised() {}
  T value;
};

}  // namespace plenum::detail
