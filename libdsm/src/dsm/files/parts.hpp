#pragma once

#include "dsm/files/source.hpp"

namespace plenum::dsm::files {

/// Throws unless all the data is there that a dataset takes from other datasets and files. HDF5 would read zeros in
/// place of what is not.
void check_parts(const Source&);

}  // namespace plenum::dsm::files
