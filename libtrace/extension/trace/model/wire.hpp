#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/corrupt.hpp"
#include "trace/model/settings.hpp"
#include "trace/model/summary.hpp"

namespace plenum::trace {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

// A type's fields are listed once, for both directions, by an overload of fields(archive, value).
template <class T, class U>
concept MaybeConst = std::is_same_v<std::remove_const_t<T>, U>;

void fields(auto& io, MaybeConst<ObjectInfo> auto& o) {
  io(o.type, o.id, o.path, o.group, o.element_bytes, o.shape, o.block, o.home, o.members);
}
void fields(auto& io, MaybeConst<RankInfo> auto& r) {
  io(r.rank, r.domain, r.node, r.manager, r.host, r.clock_offset_ns, r.stalled_ns, r.lost, r.closed, r.threads);
}
void fields(auto& io, MaybeConst<RunInfo> auto& r) {
  io(r.name, r.program, r.start_unix_ns, r.mode, r.sample_interval_ns, r.managers, r.filters);
}
void fields(auto& io, MaybeConst<Total> auto& c) {
  io(c.object, c.rank, c.kind, c.reach, c.count, c.bytes, c.duration_ns);
}
void fields(auto& io, MaybeConst<Summary> auto& s) {
  io(s.run, s.objects, s.ranks, s.totals, s.managers, s.rows, s.dropped, s.end_ns, s.running, s.problems);
}
void fields(auto& io, MaybeConst<std::pair<std::int32_t, std::int32_t>> auto& p) { io(p.first, p.second); }
void fields(auto& io, MaybeConst<RankSet> auto& r) { io(r.ranges); }

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Sequence = requires(T sequence) {
  sequence.resize(0);
};
template <class T>
concept ByteSequence = std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>;

/// Appends values to a buffer: integers as base-128 varints, sequences after their length.
class Encoder {
 public:
  explicit Encoder(Bytes& out) : out_(out) {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  /// Adds `size` bytes for the caller to fill.
  std::byte* extend(std::size_t size);

 private:
  void varint(std::uint64_t value);

  template <class T>
  void put(const T& value) {
    if constexpr (Scalar<T>) {
      varint(static_cast<std::uint64_t>(value));
    } else if constexpr (ByteSequence<T>) {
      varint(value.size());
      if (!value.empty()) std::memcpy(extend(value.size()), value.data(), value.size());
    } else if constexpr (Sequence<T>) {
      varint(value.size());
      for (const auto& element : value) put(element);
    } else {
      fields(*this, value);
    }
  }

  Bytes& out_;
};

/// Reads what an Encoder wrote. Throws Corrupt rather than read past the end, and allocates only for what it has read.
class Decoder {
 public:
  explicit Decoder(ByteView in) : in_(in) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }
  ByteView take(std::size_t size);
  ByteView rest() const { return in_; }

 private:
  std::uint64_t varint();

  template <class T>
  void get(T& value) {
    if constexpr (Scalar<T>) {
      value = static_cast<T>(varint());
    } else if constexpr (ByteSequence<T>) {
      const ByteView bytes = take(varint());
      const auto* first = reinterpret_cast<const typename T::value_type*>(bytes.data());
      value.assign(first, first + bytes.size());
    } else if constexpr (Sequence<T>) {
      value.clear();
      for (std::uint64_t left = varint(); left > 0; --left) get(value.emplace_back());
    } else {
      fields(*this, value);
    }
  }

  ByteView in_;
};

template <class T>
Bytes encode(const T& value) {
  Bytes bytes;
  Encoder{bytes}(value);
  return bytes;
}

template <class T>
T decode(ByteView bytes) {
  T value;
  Decoder{bytes}(value);
  return value;
}

}  // namespace plenum::trace
