#pragma once

#include "base/wire.hpp"

#include <array>

namespace plenum::dsm::files {

using Checksum = std::array<std::byte, 4>;

/// What HDF5's Fletcher-32 filter appends to a chunk.
Checksum fletcher32(Bytes);

}  // namespace plenum::dsm::files
