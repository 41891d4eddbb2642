#pragma once

// A message of one of several kinds travels as its position among them, and then its fields.

#include "base/wire.hpp"

#include <variant>

namespace plenum::inline base {

template <class Variant>
void pack_variant(Buffer& out, const Variant& message) {
  pack(out, static_cast<std::uint8_t>(message.index()));
  std::visit([&out](const auto& body) { pack(out, body); }, message);
}

template <class Variant, std::size_t Index = 0>
Variant unpack_alternative(Bytes& in, std::size_t index) {
  if constexpr (Index + 1 < std::variant_size_v<Variant>) {
    if (index != Index) return unpack_alternative<Variant, Index + 1>(in, index);
  }
  Variant message(std::in_place_index<Index>);
  unpack(in, std::get<Index>(message));
  return message;
}

/// Takes one from the front of `in`.
template <class Variant>
Variant unpack_variant(Bytes& in) {
  std::uint8_t index = 0;
  unpack(in, index);
  require(index < std::variant_size_v<Variant>, "a message is of no known kind");
  return unpack_alternative<Variant>(in, index);
}

}  // namespace plenum::inline base
