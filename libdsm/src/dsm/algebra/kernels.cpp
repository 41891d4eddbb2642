#include "dsm/algebra/kernels.hpp"

#include "dsm/algebra/lanes.hpp"
#include "dsm/array/numbers.hpp"

#include <numeric>

namespace plenum::dsm::algebra {
namespace {

/// Integers wrap around, and complex numbers take no detour for infinities.
template <class T>
auto times(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<decltype(a * b)>;
    return static_cast<Unsigned>(a) * static_cast<Unsigned>(b);
  } else if constexpr (std::is_floating_point_v<T>) {
    return a * b;
  } else {
    return T(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
  }
}

/// Only reals get wide lanes. In those GCC may fuse a complex product's roundings, whatever it is told.
template <class T, class F>
void for_each_of(std::size_t length, F step) {
  const auto loop = [=] {
    for (std::size_t i = 0; i < length; ++i) step(i);
  };
  if constexpr (std::is_floating_point_v<T>) {
    in_widest_lanes(loop);
  } else {
    loop();
  }
}

template <class T>
T mean(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((static_cast<__int128_t>(a) + b) / 2);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::midpoint(a, b);
  } else {
    return {mean(a.real(), b.real()), mean(a.imag(), b.imag())};
  }
}

/// The processor does not foresee runs that are this short and far apart.
void prefetch(const void* first, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64) __builtin_prefetch(static_cast<const std::byte*>(first) + at);
}

/// A tile passes through a buffer, so that both arrays are touched in whole runs. Rows that lie a power of two apart
/// would otherwise evict each other from the cache.
template <std::size_t size>
void transpose_tiles(const Coordinates& extents, const Destination& to, const Source& from) {
  using Element = std::array<std::byte, size>;
  constexpr std::size_t side = size > 8 ? 32 : 64, ahead = 4;
  alignas(64) std::array<std::array<Element, side + 64 / size>, side> tile;
  const auto* source = reinterpret_cast<const Element*>(from.data);
  auto* target = reinterpret_cast<Element*>(to.data);
  const std::size_t from_stride = from.strides[0], to_stride = to.strides[0];
  for (std::size_t top = 0; top < extents[0]; top += side) {
    const std::size_t rows = std::min(side, extents[0] - top);
    for (std::size_t left = 0; left < extents[1]; left += side) {
      const std::size_t columns = std::min(side, extents[1] - left);
      for (std::size_t j = 0; j < columns; ++j) {
        const Element* row = source + (left + j) * from_stride + top;
        if (left + j + ahead < extents[1]) prefetch(row + ahead * from_stride, rows * size);
        std::copy_n(row, rows, tile[j].data());
      }
      for (std::size_t i = 0; i < rows; ++i) {
        Element* row = target + (top + i) * to_stride + left;
        if (top + i + ahead < extents[0]) prefetch(row + ahead * to_stride, columns * size);
        for (std::size_t j = 0; j < columns; ++j) row[j] = tile[j][i];
      }
    }
  }
}

}  // namespace

void scale_box(const detail::Type& type, const Coordinates& extents, const Destination& values, const void* alpha) {
  with_number(type, [&]<class T>(T) {
    for_each_common_run<1>(extents, {values.strides}, [&](const auto& at, std::size_t length) {
      T* run = reinterpret_cast<T*>(values.data) + at[0];
      const T factor = number_at<T>(alpha);
      for_each_of<T>(length, [=](std::size_t i) { run[i] = static_cast<T>(times(factor, run[i])); });
    });
  });
}

void add_boxes(const detail::Type& type, const Coordinates& extents, const Destination& out, const void* alpha,
               const Source& a, const void* beta, const Source& b) {
  with_number(type, [&]<class T>(T) {
    for_each_common_run<3>(extents, {out.strides, a.strides, b.strides}, [&](const auto& at, std::size_t length) {
      T* sums = reinterpret_cast<T*>(out.data) + at[0];
      const T *x = reinterpret_cast<const T*>(a.data) + at[1], *y = reinterpret_cast<const T*>(b.data) + at[2];
      const T of_x = number_at<T>(alpha), of_y = number_at<T>(beta);
      for_each_of<T>(length, [=](std::size_t i) { sums[i] = static_cast<T>(times(of_x, x[i]) + times(of_y, y[i])); });
    });
  });
}

void average_boxes(const detail::Type& type, const Coordinates& extents, const Destination& values,
                   const Source& other) {
  with_number(type, [&]<class T>(T) {
    for_each_common_run<2>(extents, {values.strides, other.strides}, [&](const auto& at, std::size_t length) {
      T* x = reinterpret_cast<T*>(values.data) + at[0];
      const T* y = reinterpret_cast<const T*>(other.data) + at[1];
      for (std::size_t i = 0; i < length; ++i) x[i] = mean(x[i], y[i]);
    });
  });
}

void transpose_box(const detail::Type& type, const Coordinates& extents, const Destination& to, const Source& from) {
  switch (type.size) {
    case 1: return transpose_tiles<1>(extents, to, from);
    case 2: return transpose_tiles<2>(extents, to, from);
    case 4: return transpose_tiles<4>(extents, to, from);
    case 8: return transpose_tiles<8>(extents, to, from);
    case 16: return transpose_tiles<16>(extents, to, from);
    default: return copy_box(type, extents, to, {from.data, {1, from.strides[0], 1, 1}});
  }
}

}  // namespace plenum::dsm::algebra
