#pragma once

// Messages as bytes. Every rank runs the same build on one architecture, so plain data travels as it is.
// A struct with strings, vectors or Bytes in it lists its members in `auto fields() { return std::tie(...); }`.

#include "base/buffer.hpp"

#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace plenum::inline base {

template <class T>
concept HasFields = requires(T value) {
  value.fields();
};

template <class T>
inline constexpr bool is_flat = std::is_trivially_copyable_v<T> && !HasFields<T> && !std::is_same_v<T, Bytes>;

template <class T>
void pack(Buffer& out, const T& value) {
  if constexpr (HasFields<T>) {
    std::apply([&](const auto&... field) { (pack(out, field), ...); }, const_cast<T&>(value).fields());
  } else if constexpr (is_flat<T>) {
    std::memcpy(out.grow(sizeof value), &value, sizeof value);
  } else {
    pack(out, std::uint64_t{value.size()});
    if constexpr (is_flat<typename T::value_type>) {
      out.append(std::as_bytes(std::span(value)));
    } else {
      for (const auto& element : value) pack(out, element);
    }
  }
}

/// Reads a value from the front of `in`. A Bytes member points into `in`.
template <class T>
void unpack(Bytes& in, T& value) {
  const auto take = [&in](std::size_t size) { return std::exchange(in, in.subspan(size)).first(size); };
  if constexpr (HasFields<T>) {
    std::apply([&](auto&... field) { (unpack(in, field), ...); }, value.fields());
  } else if constexpr (is_flat<T>) {
    std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
  } else {
    std::uint64_t size = 0;
    unpack(in, size);
    if constexpr (std::is_same_v<T, Bytes>) {
      value = take(size);
    } else {
      value.resize(size);
      if constexpr (is_flat<typename T::value_type>) {
        const Bytes bytes = take(size * sizeof value[0]);
        if (size > 0) std::memcpy(static_cast<void*>(value.data()), bytes.data(), bytes.size());
      } else {
        for (auto& element : value) unpack(in, element);
      }
    }
  }
}

template <class T>
T unpacked(Bytes in) {
  T value{};
  unpack(in, value);
  return value;
}

}  // namespace plenum::inline base
