#include "dsm/array/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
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

template <class T, class F>
T change(std::atomic_ref<T> element, F next) {
  T old = element.load(std::memory_order_relaxed);
  while (!element.compare_exchange_weak(old, next(old), std::memory_order_relaxed)) {
  }
  return old;
}

/// The lesser or the greater, whichever came first: so a NaN wins, and -0 is below 0. It raises no exception flag.
template <class T>
T extreme(bool greater, T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
    if (a == b) return std::signbit(a) != greater ? a : b;
    return std::isless(a, b) != greater ? a : b;
  } else {
    return (a < b) != greater ? a : b;
  }
}

template <class T>
T combine(Action action, std::atomic_ref<T> element, T value) {
  if (action == Action::min || action == Action::max)
    return change(element, [=](T old) { return extreme(action == Action::max, old, value); });
  if constexpr (std::is_same_v<T, bool>) {
    return change(element, [=](bool old) {
      return action == Action::bit_and ? old && value : action == Action::bit_xor ? old != value : old || value;
    });
  } else if constexpr (std::is_floating_point_v<T>) {
    return change(element, [value](T old) { return old + value; });
  } else {
    switch (action) {
      case Action::bit_and: return element.fetch_and(value, std::memory_order_relaxed);
      case Action::bit_or: return element.fetch_or(value, std::memory_order_relaxed);
      case Action::bit_xor: return element.fetch_xor(value, std::memory_order_relaxed);
      default: return element.fetch_add(value, std::memory_order_relaxed);
    }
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

void perform(const detail::Type& type, Action action, std::byte* elements, const std::byte* values, std::size_t count) {
  if (action == Action::put) {
    std::memmove(elements, values, count * type.size);
  } else if (action == Action::fill) {
    fill_elements(elements, values, type.size, count);
  } else {
    with_number(type.scalar, [&]<class T>(T) {
      for (std::size_t at = 0, end = count * type.size; at < end; at += sizeof(T)) {
        combine(action, atomic_at<T>(elements + at), value_at<T>(values + at));
      }
    });
  }
}

void ElementBatch::flush() {
  const std::span entries(entries_.data(), std::exchange(count_, 0));
  if (action_ == Action::put || action_ == Action::fill) {
    for (const Entry& entry : entries) std::memmove(entry.element, entry.value, type_.size);
    return;
  }
  with_number(type_.scalar, [&]<class T>(T) {
    for (const Entry& entry : entries) {
      for (std::size_t at = 0; at < type_.size; at += sizeof(T)) {
        combine(action_, atomic_at<T>(entry.element + at), value_at<T>(entry.value + at));
      }
    }
  });
}

std::uint64_t atomic_add(const detail::Type& type, std::byte* element, std::uint64_t value) {
  return with_number(type.scalar, [&]<class T>(T) {
    const T old = combine(Action::sum, atomic_at<T>(element), value_at<T>(&value));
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
    const std::uint64_t sum = with_number(type.scalar, [&]<class T>(T) {
      T number = value_at<T>(&old);
      combine(Action::sum, std::atomic_ref<T>(number), value_at<T>(&value));
      return word_of(&number, sizeof number);
    });
    if (word.compare_exchange_weak(old, sum)) return old;
  }
}

}  // namespace plenum::dsm
