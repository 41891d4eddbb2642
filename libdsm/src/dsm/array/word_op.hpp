#pragma once

#include "dsm/array/elements.hpp"
#include "dsm/array/ops.hpp"

namespace plenum::dsm {

/// An atomic on an aligned integer of 4 or 8 bytes.
struct WordOp {
  std::uint64_t offset, operand, expected;
  std::uint8_t bytes;
  WordAction kind;
  auto fields() { return std::tie(offset, operand, expected, bytes, kind); }

  /// Returns the old value, in the first bytes of a word.
  std::uint64_t apply_to(const Elements& array) const {
    const detail::Type type = bytes == 4 ? detail::type_of<std::uint32_t>() : detail::type_of<std::uint64_t>();
    const Elements words = array.as(type);
    for (AtomicOp op{word_of(&operand, bytes), word_of(&expected, bytes), kind != WordAction::add};;) {
      const std::uint64_t old = words.apply(offset / bytes, op);
      if (kind != WordAction::swap || old == op.expected) return old;
      op.expected = old;
    }
  }
};

}  // namespace plenum::dsm
