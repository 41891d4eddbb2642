#pragma once

// The bodies of the frames that hold array writes. Each lies within one zone of its array, so that a zone's writes can
// be merged without the others'.

#include "dsm/array/overlay.hpp"
#include "dsm/store/frames.hpp"

namespace plenum::dsm::store {

/// Calls emit(zone, body) for frames that come to the same as the overlay, whose offsets are positions.
void encode_writes(const Overlay&, std::size_t element_bytes, detail::FunctionRef<void(std::uint64_t, Bytes)> emit);

/// Visits a frame's runs, in order. Throws Corrupt.
void decode_writes(const Frame&, const detail::Type&,
                   detail::FunctionRef<void(const WriteOp&, const std::byte*)> visit);

}  // namespace plenum::dsm::store
