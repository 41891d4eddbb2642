#pragma once

// Values as bytes. Reading throws Corrupt rather than go past the end, and allocates only for bytes that are there.
//
// A struct lists its members once for both directions, in `auto fields() { return std::tie(...); }` or in a free
// `fields(io, value)` that calls `io(...)`. In the plain form, one that has only numbers in it need not.
// An enum has a `last_of(Enum)` beside it. A struct may have `void check() const`, which is called once it is read.

#include "base/buffer.hpp"
#include "base/corrupt.hpp"

#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace plenum::inline base {

enum class Form {
  plain,    ///< data as it is in memory, for messages between processes of one build
  compact,  ///< integers as base-128 varints, for what is stored or outlasts a job
};

template <class T>
concept HasFields = requires(T value) {
  value.fields();
};
template <class T>
concept HasCheck = requires(const T value) {
  value.check();
};
template <class T>
concept HasLast = requires(T value) {
  last_of(value);
};
template <class T>
concept IsPair = std::is_same_v<T, std::pair<typename T::first_type, typename T::second_type>>;
template <class T>
concept IsSequence = std::is_same_v<T, Bytes> || requires(T sequence) {
  sequence.resize(0);
};

/// Whether a value travels as its own bytes, and any bytes make one.
template <Form form, class T>
inline constexpr bool is_flat = std::is_same_v<T, std::byte> || std::is_same_v<T, char> ||
                                (form == Form::plain && std::is_trivially_copyable_v<T> && !HasFields<T> &&
                                 !HasCheck<T> && !std::is_enum_v<T> && !std::is_same_v<T, bool> && !IsSequence<T>);

/// Cuts `size` bytes off the front of `in`.
inline Bytes take(Bytes& in, std::size_t size) {
  require(size <= in.size(), "the data ends early");
  return std::exchange(in, in.subspan(size)).first(size);
}

/// Appends values to a Buffer or a vector of bytes. A sequence comes after its length.
template <Form form, class Out>
class Encoder {
 public:
  explicit Encoder(Out& out) : out_(out) {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  /// Adds `size` bytes for the caller to fill.
  std::byte* extend(std::size_t size) {
    if constexpr (std::is_same_v<Out, Buffer>) {
      return out_.grow(size);
    } else {
      out_.resize(out_.size() + size);
      return out_.data() + out_.size() - size;
    }
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (HasFields<T>) {
      std::apply(*this, const_cast<T&>(value).fields());
    } else if constexpr (IsSequence<T>) {
      put(std::uint64_t{value.size()});
      if constexpr (is_flat<form, typename T::value_type>) {
        const Bytes bytes = std::as_bytes(std::span(value));
        if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
      } else {
        for (const auto& element : value) put(element);
      }
    } else if constexpr (IsPair<T>) {
      (*this)(value.first, value.second);
    } else if constexpr (form == Form::plain && std::is_trivially_copyable_v<T>) {
      std::memcpy(extend(sizeof value), &value, sizeof value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto number = static_cast<std::uint64_t>(value);
      for (; number >= 0x80; number >>= 7) *extend(1) = static_cast<std::byte>(number | 0x80);
      *extend(1) = static_cast<std::byte>(number);
    } else {
      fields(*this, value);
    }
  }

  Out& out_;
};

/// Reads what an Encoder wrote. A Bytes member points into the input.
template <Form form>
class Decoder {
 public:
  explicit Decoder(Bytes in) : in_(in) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }
  Bytes take(std::size_t size) { return base::take(in_, size); }
  Bytes rest() const { return in_; }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (HasFields<T>) {
      std::apply(*this, value.fields());
    } else if constexpr (IsSequence<T>) {
      get_sequence(value);
    } else if constexpr (IsPair<T>) {
      (*this)(value.first, value.second);
    } else if constexpr (std::is_same_v<T, bool>) {
      value = get_up_to(std::uint8_t{1}) == 1;
    } else if constexpr (HasLast<T>) {
      value = static_cast<T>(get_up_to(static_cast<std::make_unsigned_t<T>>(last_of(T{}))));
    } else if constexpr (form == Form::plain && std::is_trivially_copyable_v<T>) {
      static_assert(!std::is_enum_v<T> || std::is_same_v<T, std::byte>, "an enum in a message needs a last_of()");
      std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      const std::uint64_t number = get_varint();
      value = static_cast<T>(number);
      require(static_cast<std::uint64_t>(value) == number, "a number is too large");
    } else {
      fields(*this, value);
    }
    if constexpr (HasCheck<T>) value.check();
  }

  template <class T>
  void get_sequence(T& sequence) {
    using Element = typename T::value_type;
    std::uint64_t count = 0;
    get(count);
    if constexpr (std::is_same_v<T, Bytes>) {
      sequence = take(count);
    } else if constexpr (is_flat<form, Element>) {
      require(count <= in_.size() / sizeof(Element), "the data ends early");
      const Bytes bytes = take(count * sizeof(Element));
      sequence.resize(count);
      if (count > 0) std::memcpy(static_cast<void*>(sequence.data()), bytes.data(), bytes.size());
    } else {
      sequence.clear();
      sequence.reserve(std::min<std::uint64_t>(count, in_.size() / sizeof(Element)));
      for (; count > 0; --count) get(sequence.emplace_back());
    }
  }

  template <class Number>
  Number get_up_to(Number last) {
    Number number = 0;
    get(number);
    require(number <= last, "a flag or a choice has no such value");
    return number;
  }

  std::uint64_t get_varint() {
    std::uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint64_t>(take(1)[0]);
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number;
    }
    throw_corrupt("a number is too long");
  }

  Bytes in_;
};

// The compact form, a whole value at a time.

template <class T>
std::vector<std::byte> compacted(const T& value) {
  std::vector<std::byte> bytes;
  Encoder<Form::compact, std::vector<std::byte>>{bytes}(value);
  return bytes;
}

template <class T>
T expanded(Bytes bytes) {
  T value{};
  Decoder<Form::compact>{bytes}(value);
  return value;
}

// The plain form, a value at a time.

template <class T>
void pack(Buffer& out, const T& value) {
  Encoder<Form::plain, Buffer>{out}(value);
}

/// Reads a value from the front of `in`.
template <class T>
void unpack(Bytes& in, T& value) {
  Decoder<Form::plain> decoder(in);
  decoder(value);
  in = decoder.rest();
}

template <class T>
T unpacked(Bytes in) {
  T value{};
  unpack(in, value);
  return value;
}

}  // namespace plenum::inline base
