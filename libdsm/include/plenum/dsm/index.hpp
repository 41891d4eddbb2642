#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace plenum {

/// The indices from `begin` up to, but not including, `end`. It may be empty.
struct Range {
  constexpr Range(std::integral auto first, std::integral auto last)
      : begin(static_cast<std::size_t>(first)), end(static_cast<std::size_t>(last)) {}
  constexpr std::size_t size() const { return end > begin ? end - begin : 0; }
  friend constexpr bool operator==(const Range&, const Range&) = default;

  std::size_t begin, end;
};

/// An index or a shape in N dimensions. It takes exactly N integers, of any type.
template <std::size_t N>
struct Point {
  constexpr Point() = default;
  template <std::integral... I>
  requires(sizeof...(I) == N) constexpr Point(I... values) : values_{static_cast<std::size_t>(values)...} {}
  constexpr std::size_t operator[](std::size_t dimension) const { return values_[dimension]; }
  friend constexpr bool operator==(const Point&, const Point&) = default;

 private:
  std::array<std::size_t, N> values_{};
};

/// A box in N dimensions: one Range for each.
template <std::size_t N>
struct Ranges {
  constexpr Ranges(Range a, Range b) requires(N == 2) : ranges_{a, b} {}
  constexpr Ranges(Range a, Range b, Range c) requires(N == 3) : ranges_{a, b, c} {}
  constexpr Ranges(Range a, Range b, Range c, Range d) requires(N == 4) : ranges_{a, b, c, d} {}
  constexpr Range operator[](std::size_t dimension) const { return ranges_[dimension]; }
  friend constexpr bool operator==(const Ranges&, const Ranges&) = default;

 private:
  std::array<Range, N> ranges_;
};

template <std::size_t N>
using Index = std::conditional_t<N == 1, std::size_t, Point<N>>;
template <std::size_t N>
using Box = std::conditional_t<N == 1, Range, Ranges<N>>;

/// A buffer whose elements lie apart: the first, and the distance in elements between neighbours along each dimension.
template <class T, std::size_t N>
struct Strided {
  explicit Strided(T* first, std::array<std::size_t, N> distances) : data(first), strides(distances) {}
  template <class U>
  requires std::same_as<const U, T> Strided(const Strided<U, N>& other) : data(other.data), strides(other.strides) {}

  T* data;
  std::array<std::size_t, N> strides;
};
template <class T, std::size_t N>
Strided(T*, const std::size_t (&)[N]) -> Strided<T, N>;

/// How an accumulate or a reduction combines values. The bitwise ones need an integer type, and min and max give NaN
/// if any operand is NaN.
enum class Op { sum, min, max, bit_and, bit_or, bit_xor };

/// Where an array's blocks live: in even runs over the group's ranks, dealt out over its domains in turn, all in the
/// domain of its rank 0, or in one box for each rank, as near a cube as can be.
enum class Home { blocked, cyclic, first, tiled };

/// The shape of the blocks that domains copy and invalidate, and their homes. Plenum chooses each extent left at zero.
template <std::size_t N>
struct Layout {
  Index<N> block{};
  Home home = Home::blocked;
  /// The inner edges of the ranks' shares along each dimension. Ranks take them in the order of MPI_Cart_create.
  std::array<std::vector<std::size_t>, N> cuts{};
};

/// The parts of a machine that a group can be split by.
enum class Locality { node, numa, domain };

}  // namespace plenum
