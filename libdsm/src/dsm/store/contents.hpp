#pragma once

// A part of a snapshot is an HDF5 file. After its end comes a table, by which Plenum checks and reads it without HDF5.

#include "dsm/store/frames.hpp"

namespace plenum::dsm::store {

/// A box of an array, or a variable's value, in row-major order.
struct Piece {
  std::uint64_t object = 0;  ///< its position among the snapshot's
  std::vector<std::uint64_t> begin{}, end{};
  std::uint64_t offset = 0, bytes = 0;

  auto fields() { return std::tie(object, begin, end, offset, bytes); }
};

struct Contents {
  std::vector<StoredObject> objects;  ///< all of the snapshot's, with their datasets' names for paths
  std::vector<Piece> pieces{};        ///< this part's
  std::uint64_t bytes = 0;            ///< of the HDF5 file
  std::uint32_t checksum = 0;         ///< of those

  auto fields() { return std::tie(objects, pieces, bytes, checksum); }
};

void append_contents(const FileHandle&, const Head&, const Contents&);
/// These throw Corrupt and NewerFormat.
std::pair<Head, Contents> read_contents(const DiskFile&);
void verify(const DiskFile&, const Contents&);

}  // namespace plenum::dsm::store
