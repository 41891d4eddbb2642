#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/wire.hpp"
#include "trace/model/settings.hpp"
#include "trace/model/summary.hpp"

namespace plenum::trace {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

// A type's fields are listed once, for both directions, by an overload of fields(archive, value).
template <class T, class U>
concept MaybeConst = std::is_same_v<std::remove_const_t<T>, U>;

void fields(auto& io, MaybeConst<ObjectInfo> auto& o) {
  io(o.type, o.id, o.path, o.group, o.element_bytes, o.shape, o.block, o.home, o.members, o.cuts, o.reversed);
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
void fields(auto& io, MaybeConst<RankSet> auto& r) { io(r.ranges); }

using Encoder = base::Encoder<base::Form::compact, Bytes>;
using Decoder = base::Decoder<base::Form::compact>;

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
