#pragma once

#include <cstddef>

#include "trace/model/catalog.hpp"
#include "trace/output/json_writer.hpp"

namespace plenum::trace {

/// Writes an array's `shape`, `reversed`, `blocks` and `shares` into an open object. The last two, each left out if the
/// array has none, give the edges along each dimension, with 0 and the extent, or null where they are too many to draw.
void write_edges(JsonWriter& json, const ObjectInfo& array, std::size_t members);

}  // namespace plenum::trace
