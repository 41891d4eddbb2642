#pragma once

#include "dsm/files/source.hpp"

namespace plenum::dsm::files {

/// A box of a dataset, in all its dimensions.
struct Selection {
  std::vector<std::size_t> corner, extents;
};

/// With a selection, it passes over the sources that give nothing to that.
/// Throws unless all the data is there that a dataset takes from other datasets and files. HDF5 would read zeros in
/// place of what is not.
void check_parts(const Source&, const std::optional<Selection>& = {});

}  // namespace plenum::dsm::files
