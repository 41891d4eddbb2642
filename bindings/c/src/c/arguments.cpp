#include "c/arguments.hpp"

#include "dsm/array/arithmetic.hpp"

#include <fmt/format.h>

namespace plenum::c {
namespace {

std::string type_name(plenum_type type) {
  const detail::Type known = type_from(type);
  return known.scalar == detail::Scalar::plain ? fmt::format("PLENUM_BYTES({})", known.size) : dsm::describe(known);
}

}  // namespace

detail::Type type_from(plenum_type type) {
  static_assert(static_cast<int>(detail::Scalar::boolean) == PLENUM_BOOL - PLENUM_INT8);
  static constexpr std::array<std::uint8_t, PLENUM_BOOL> sizes{1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16, 1};
  if (type > PLENUM_BYTES(0)) return {static_cast<std::uint64_t>(type - PLENUM_BYTES(0)), 0, detail::Scalar::plain};
  const int number = choice_from(type, PLENUM_INT8, PLENUM_BOOL, "a type, such as PLENUM_DOUBLE or PLENUM_BYTES(size)");
  return {sizes[number], 0, static_cast<detail::Scalar>(number)};
}

detail::Type number_from(plenum_type type) {
  const detail::Type known = type_from(type);
  if (type > PLENUM_DOUBLE && type != PLENUM_BOOL)
    refuse("atomics need an integer or real type, not " + type_name(type));
  return known;
}

void refuse_type(plenum_type given, plenum_type wanted, const char* holder) {
  refuse(fmt::format("the type of {} is {}, but the call gives {}", holder, type_name(wanted), type_name(given)));
}

int choice_from(int value, int first, int last, const char* names) {
  if (value < first || value > last) refuse(fmt::format("{} is not {}", value, names));
  return value - first;
}

detail::Action action_from(int op) {
  return static_cast<detail::Action>(choice_from(op, PLENUM_SUM, PLENUM_BIT_XOR, "an operation, such as PLENUM_SUM"));
}

std::size_t count_from(std::int64_t count, const void* buffer, const char* name) {
  if (count < 0) refuse(fmt::format("the count of {} is negative: {}", name, count));
  if (count > 0) need(buffer, name);
  return static_cast<std::size_t>(count);
}

std::size_t dimensions_from(int dimensions) {
  if (dimensions < 1 || dimensions > 4) refuse(fmt::format("an array has 1 to 4 dimensions, not {}", dimensions));
  return static_cast<std::size_t>(dimensions);
}

}  // namespace plenum::c
