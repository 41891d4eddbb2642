#pragma once

// Shared arrays of any type and layout, each beside a serial copy.

#include <gtest/gtest.h>

#include <plenum/algebra.hpp>
#include <random>

#include "dsm/array/numbers.hpp"

namespace plenum::test {

using detail::Bounds;
using detail::Coordinates;
using detail::Scalar;
/// Tests keep to whole numbers and halves that every sum holds exactly, so results must be equal.
using Value = std::complex<double>;

/// Every member draws the same numbers.
struct Dice {
  std::size_t below(std::size_t limit) { return engine() % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  /// Often 0 or 1, and often fewer than there are ranks.
  std::size_t extent(std::size_t most) { return one_in(16) ? 0 : 1 + below(one_in(4) ? 3 : most); }
  detail::Type type(Scalar first = Scalar::i8) {
    constexpr std::array<std::size_t, 12> sizes{1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8, 16};
    const std::size_t number = static_cast<std::size_t>(first) + below(sizes.size() - static_cast<std::size_t>(first));
    return {sizes[number], 0, static_cast<Scalar>(number)};
  }
  Value value(const detail::Type& type) {
    const bool is_unsigned = type.scalar >= Scalar::u8 && type.scalar <= Scalar::u64;
    const auto part = [&] { return static_cast<double>(below(9)) - (is_unsigned ? 0 : 4); };
    return {part(), type.scalar >= Scalar::c32 ? part() : 0};
  }

  std::mt19937_64 engine;
};

/// Integers are rounded toward zero, and wrap around.
inline dsm::AnyNumber as_type(const detail::Type& type, Value value) {
  dsm::AnyNumber bytes{};
  dsm::with_number(type, [&]<class T>(T number) {
    if constexpr (std::is_integral_v<T>) {
      number = static_cast<T>(static_cast<std::int64_t>(value.real()));
    } else if constexpr (std::is_floating_point_v<T>) {
      number = static_cast<T>(value.real());
    } else {
      number = T(value);
    }
    std::memcpy(bytes.data(), &number, sizeof number);
  });
  return bytes;
}

inline Value value_of(const detail::Type& type, const void* bytes) {
  return dsm::with_number(type, [&]<class T>(T) { return Value(dsm::number_at<T>(bytes)); });
}

template <class F>
void for_each_index(const Coordinates& extents, F visit) {
  for (std::size_t n = 0; n < dsm::volume({.end = extents}); ++n) visit(dsm::index_in(extents, n));
}

inline detail::ArraySpec with_any_layout(Dice& dice, detail::ArraySpec spec, int ranks) {
  const std::size_t d = dice.below(spec.dimensions);
  spec.block = {0, 0, 0, 0};
  std::fill(spec.block.begin() + spec.dimensions, spec.block.end(), 1);
  const std::size_t kind = dice.below(7);
  if (kind == 1 || kind == 2) spec.home = Home::tiled;
  if (kind == 3 && spec.shape[d] >= static_cast<std::size_t>(ranks)) {
    spec.cuts.resize(spec.dimensions);
    for (std::size_t left = ranks - 1, edge = 0; left > 0; --left)
      spec.cuts[d].push_back(edge += 1 + dice.below(spec.shape[d] - edge - left));
  }
  if (kind >= 4) {
    spec.home = std::array{Home::blocked, Home::cyclic, Home::first}[kind - 4];
    for (std::size_t i = 0; i < spec.dimensions; ++i)
      spec.block[i] = dice.one_in(3) ? 0 : 1 + spec.shape[i] / (1 + dice.below(6));
  }
  return spec;
}

/// An array with random values and a random layout.
class Twin {
 public:
  Twin(Dice& dice, const Group& group, const detail::Type& type, std::size_t dimensions, const Coordinates& shape)
      : array(
            detail::Access::core(group)->array("twin", with_any_layout(dice, {type, dimensions, shape}, group.size()))),
        values(dsm::volume({.end = shape})) {
    std::vector<std::byte> bytes(values.size() * type.size);
    for (std::size_t i = 0; i < values.size(); ++i)
      std::memcpy(&bytes[i * type.size], as_type(type, values[i] = dice.value(type)).data(), type.size);
    // No barrier follows, since each call must see earlier writes by itself.
    if (group.rank() == static_cast<int>(dice.below(group.size())))
      array->put({.end = shape}, bytes.data(), values.size(), detail::Action::put);
  }

  /// All of it, so that a write outside a patch shows.
  void expect_equal() const {
    const detail::Type& type = array->type;
    std::vector<std::byte> bytes(values.size() * type.size);
    array->get({.end = array->shape}, bytes.data(), values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(value_of(type, &bytes[i * type.size]), value_of(type, as_type(type, values[i]).data()))
          << "at " << testing::PrintToString(dsm::index_in(array->shape, i)) << " of "
          << testing::PrintToString(array->shape);
    }
  }

  std::shared_ptr<detail::ArrayCore> array;
  std::vector<Value> values;
};

/// A patch of a twin.
struct Piece {
  /// Of a new array, which is often larger.
  Piece(Dice& dice, const Group& group, const detail::Type& type, std::size_t dimensions, const Coordinates& extents)
      : box{.end = extents} {
    Coordinates shape = extents;
    for (std::size_t d = 0, margin = dice.one_in(2) ? 1 : 4; d < dimensions; ++d) {
      box.end[d] += box.begin[d] = dice.below(margin);
      shape[d] = box.end[d] + dice.below(margin);
    }
    twin = std::make_shared<Twin>(dice, group, type, dimensions, shape);
  }

  /// Splits it along a dimension whose extent is even, and returns the upper half.
  Piece split(std::size_t d) {
    Piece upper = *this;
    upper.box.begin[d] = box.end[d] = (box.begin[d] + box.end[d]) / 2;
    return upper;
  }

  operator detail::algebra::Operand() const { return {twin->array.get(), box}; }
  Value& operator[](const Coordinates& index) const {
    return twin->values[dsm::offset_in(twin->array->shape, dsm::translated({index}, {}, box.begin).begin)];
  }
  Value& operator()(std::size_t i, std::size_t j) const { return (*this)[{i, j, 0, 0}]; }

  std::shared_ptr<Twin> twin;
  Bounds box;
};

}  // namespace plenum::test
