#include "dsm/array/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <concepts>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

namespace plenum::dsm {
namespace {

using detail::Scalar;

/// Calls visit with a zero of the type, or of a complex type's parts.
template <class F>
auto with_number(Scalar scalar, F visit) {
  switch (scalar) {
    case Scalar::i8: return visit(std::int8_t{});
    case Scalar::i16: return visit(std::int16_t{});
    case Scalar::i32: return visit(std::int32_t{});
    case Scalar::i64: return visit(std::int64_t{});
    case Scalar::u8: return visit(std::uint8_t{});
    case Scalar::u16: return visit(std::uint16_t{});
    case Scalar::u32: return visit(std::uint32_t{});
    case Scalar::u64: return visit(std::uint64_t{});
    case Scalar::f32:
    case Scalar::c32: return visit(float{});
    case Scalar::f64:
    case Scalar::c64: return visit(double{});
    default: return visit(bool{});
  }
}

template <class T>
T value_at(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
std::atomic_ref<T> atomic_at(std::byte* element) {
  return std::atomic_ref<T>(*reinterpret_cast<T*>(element));
}

template <class T>
void store_at(void* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// Integers wrap round.
template <class T>
T sum_of(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a + b;
  } else if constexpr (std::is_same_v<T, bool>) {
    return a || b;
  } else {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  }
}

template <class T>
T product_of(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a * b;
  } else {
    return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  }
}

/// The lesser or the greater, whichever came first: so a NaN wins, and -0 is below 0. It raises no exception flag, as a
/// vectorised comparison would.
template <std::floating_point T>
[[gnu::noinline]] T extreme(bool greater, T a, T b) {
  if (std::isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
  if (a == b) return std::signbit(a) != greater ? a : b;
  return std::isless(a, b) != greater ? a : b;
}

template <std::integral T>
T extreme(bool greater, T a, T b) {
  return (a < b) != greater ? a : b;
}

/// Calls visit(zero, combine) with a zero of the type or of its parts, and the function that the action applies.
template <class F>
void with_operation(const detail::Type& type, Action action, F visit) {
  with_number(type.scalar, [&]<class T>(T zero) {
    if (action == Action::sum) return visit(zero, [](T a, T b) { return sum_of(a, b); });
    if (action == Action::min || action == Action::max)
      return visit(zero, [greater = action == Action::max](T a, T b) { return extreme(greater, a, b); });
    if constexpr (std::is_integral_v<T>) {
      // Each keeps the bits that just one operand has, those that both have, or either kind.
      const T for_either = action == Action::bit_and ? 0 : static_cast<T>(-1);
      const T for_both = action == Action::bit_xor ? 0 : static_cast<T>(-1);
      visit(zero, [=](T a, T b) { return static_cast<T>(((a ^ b) & for_either) | (a & b & for_both)); });
    }
  });
}

template <class T, class F>
T change(std::atomic_ref<T> element, T value, F combine) {
  T old = element.load(std::memory_order_relaxed);
  while (!element.compare_exchange_weak(old, combine(old, value), std::memory_order_relaxed)) {
  }
  return old;
}

template <class T>
T add_to(std::atomic_ref<T> element, T value) {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return element.fetch_add(value, std::memory_order_relaxed);
  } else {
    return change(element, value, sum_of<T>);
  }
}

/// Calls visit(to, from) for each row. Short rows that lie far apart defeat the processor's own prefetching.
template <class F>
void for_each_row(std::byte* to, const std::byte* from, const Plane& plane, std::size_t size, F visit) {
  constexpr std::size_t line = 64, far = 1024, wanted_ahead = 2048;
  const std::size_t bytes = plane.length * size, to_step = plane.to_stride * size, from_step = plane.from_stride * size;
  std::uint64_t row = 0;
  if (plane.rows * bytes > 2 * wanted_ahead && bytes < wanted_ahead && std::max(to_step, from_step) >= bytes + far) {
    const std::uint64_t ahead = std::min<std::uint64_t>(wanted_ahead / bytes, 16);
    const std::byte* sparse = to_step > from_step ? to : from;
    const std::size_t step = std::max(to_step, from_step);
    for (std::uint64_t next = 0; next < plane.rows; ++next, sparse += step) {
      for (std::size_t at = 0; at < bytes; at += line) __builtin_prefetch(sparse + at);
      __builtin_prefetch(sparse + bytes - 1);
      if (next < ahead) continue;
      visit(to + row * to_step, from + row * from_step);
      ++row;
    }
  }
  for (; row < plane.rows; ++row) visit(to + row * to_step, from + row * from_step);
}

void copy_rows(std::byte* to, const std::byte* from, const Plane& plane, std::size_t size) {
  const auto copy = [&](auto bytes) {
    for_each_row(to, from, plane, size, [=](std::byte* into, const std::byte* row) { std::memmove(into, row, bytes); });
  };
  switch (plane.length * size) {
    case 4: return copy(std::integral_constant<std::size_t, 4>());
    case 8: return copy(std::integral_constant<std::size_t, 8>());
    case 16: return copy(std::integral_constant<std::size_t, 16>());
    default: return copy(plane.length * size);
  }
}

void fill_elements(std::byte* elements, const std::byte* value, std::size_t size, std::size_t count) {
  if (count == 0) return;
  std::memmove(elements, value, size);
  // The source doubles until it is large enough for a fast copy, and then stays in the processor's cache.
  constexpr std::size_t enough = 16384;
  for (std::size_t done = size, source = size, total = size * count; done < total;) {
    const std::size_t length = std::min(source, total - done);
    std::memcpy(elements + done, elements, length);
    done += length;
    if (source < enough) source = done;
  }
}

}  // namespace

std::string describe(const detail::Type& type) {
  if (type.scalar == detail::Scalar::plain) return fmt::format("{}-byte type #{:x}", type.size, type.name);
  if (type.scalar == detail::Scalar::serialised) return fmt::format("serialised type #{:x}", type.name);
  return std::array{
      "int8",   "int16", "int32",  "int64",          "uint8",           "uint16", "uint32",
      "uint64", "float", "double", "complex<float>", "complex<double>", "bool"}[static_cast<std::size_t>(type.scalar)];
}

const char* objection(const detail::Type& type, Action action) {
  if (action == Action::put || action == Action::fill) return nullptr;
  if (action > Action::fill) return "the operation is not one of Op's";
  if (type.scalar >= Scalar::plain) return "only numbers can be combined";
  const bool is_complex = type.scalar == Scalar::c32 || type.scalar == Scalar::c64;
  if (is_complex && action != Action::sum) return "complex numbers can only be summed";
  const bool is_real = type.scalar == Scalar::f32 || type.scalar == Scalar::f64;
  return is_real && action >= Action::bit_and ? "a bitwise Op needs an integer type" : nullptr;
}

void perform(const detail::Type& type, Action action, std::byte* elements, const std::byte* values,
             const Plane& plane) {
  if (action == Action::put) return copy_rows(elements, values, plane, type.size);
  if (action == Action::fill) {
    for (std::uint64_t row = 0; row < plane.rows; ++row)
      fill_elements(elements + row * plane.to_stride * type.size, values, type.size, plane.length);
    return;
  }
  with_operation(type, action, [&]<class T>(T, auto combine) {
    const std::size_t count = plane.length * type.size / sizeof(T);
    for_each_row(elements, values, plane, type.size, [=](std::byte* to, const std::byte* from) {
      for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T))
        store_at(to + at, combine(value_at<T>(to + at), value_at<T>(from + at)));
    });
  });
}

void perform(const detail::Type& type, Action action, std::byte* elements, std::span<const Target> targets) {
  const std::size_t size = type.size;
  if (action >= Action::put) {
    for (const Target& target : targets) copy_element(elements + target.offset * size, target.value, size);
    return;
  }
  with_operation(type, action, [&]<class T>(T, auto combine) {
    const auto each = [=](std::size_t part) {
      for (const Target target : targets) {
        std::byte* element = elements + target.offset * size + part;
        store_at(element, combine(value_at<T>(element), value_at<T>(target.value + part)));
      }
    };
    for (std::size_t part = 0; part < size; part += sizeof(T)) each(part);
  });
}

std::uint64_t perform(const detail::Type& type, const AtomicOp& op, std::byte* element) {
  return with_number(type.scalar, [&]<class T>(T) {
    const std::uint64_t old = word_of(element, sizeof(T));
    if (!op.compares) {
      store_at(element, sum_of(value_at<T>(&old), value_at<T>(&op.operand)));
    } else if (old == op.expected) {
      store_word(element, op.operand, sizeof(T));
    }
    return old;
  });
}

void combine_atomically(const detail::Type& type, Action action, std::byte* elements, const std::byte* values,
                        std::size_t count) {
  with_operation(type, action, [&]<class T>(T, auto combine) {
    for (std::size_t at = 0, end = count * type.size; at < end; at += sizeof(T)) {
      const T value = value_at<T>(values + at);
      action == Action::sum ? add_to(atomic_at<T>(elements + at), value)
                            : change(atomic_at<T>(elements + at), value, combine);
    }
  });
}

void scale(const detail::Type& type, std::byte* values, std::size_t count, const std::byte* factor) {
  with_number(type.scalar, [&]<class T>(T) {
    const T real = value_at<T>(factor);
    const std::size_t end = count * type.size;
    if (type.size == sizeof(T)) {
      for (std::size_t at = 0; at < end; at += sizeof(T))
        store_at(values + at, product_of(real, value_at<T>(values + at)));
    } else if constexpr (std::is_floating_point_v<T>) {
      const T imaginary = value_at<T>(factor + sizeof(T));
      for (std::size_t at = 0; at < end; at += 2 * sizeof(T)) {
        const auto [x, y] = value_at<std::array<T, 2>>(values + at);
        store_at(values + at, std::array{real * x - imaginary * y, real * y + imaginary * x});
      }
    }
  });
}

std::uint64_t atomic_add(const detail::Type& type, std::byte* element, std::uint64_t value) {
  return with_number(type.scalar, [&]<class T>(T) {
    const T old = add_to(atomic_at<T>(element), value_at<T>(&value));
    return word_of(&old, sizeof old);
  });
}

std::uint64_t atomic_compare_exchange(const detail::Type& type, std::byte* element, std::uint64_t expected,
                                      std::uint64_t desired) {
  return with_number(type.scalar, [&]<class T>(T) {
    T old = value_at<T>(&expected);
    atomic_at<T>(element).compare_exchange_strong(old, value_at<T>(&desired));
    return word_of(&old, sizeof old);
  });
}

std::uint64_t atomic_add_to_word(const detail::Type& type, std::atomic<std::uint64_t>& word, std::uint64_t value) {
  if (type.scalar == Scalar::i64 || type.scalar == Scalar::u64) return word.fetch_add(value);
  for (std::uint64_t old = word.load();;) {
    std::uint64_t sum = old;
    perform(type, AtomicOp{value, 0, false}, reinterpret_cast<std::byte*>(&sum));
    if (word.compare_exchange_weak(old, sum)) return old;
  }
}

}  // namespace plenum::dsm
