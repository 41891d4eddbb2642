#pragma once

#include "dsm/files/chunks.hpp"
#include "dsm/files/draft.hpp"

#include <plenum/dsm/files.hpp>

#include <string>
#include <vector>

namespace plenum::dsm::files {

/// A dataset to be.
struct Slot {
  std::string name;
  detail::Type type;
  std::size_t dimensions;  // none for a single value that goes into the dataset's header
  Coordinates shape;
  std::vector<std::byte> value;  // a variable's
  std::vector<detail::Attribute> attributes;

  Chunks chunks() const { return {shape, std::max<std::size_t>(type.size, 1)}; }
};

/// For each slot, where each of its chunks goes, followed by its checksum.
using Places = std::vector<std::vector<std::uint64_t>>;

/// Writes all of a file but the slots' chunks, and sets their room aside. Throws UsageError if a name cannot be used.
Places write_skeleton(const Draft&, const std::vector<Slot>&, Existing);

}  // namespace plenum::dsm::files
