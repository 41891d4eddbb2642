#pragma once

// How arrays and variables are laid out in HDF5.

#include "base/hdf5.hpp"
#include "dsm/array/geometry.hpp"

#include <string>

namespace plenum::dsm::files {

inline constexpr std::uint64_t format_version = 2;
inline constexpr const char* version_attribute = "plenum_format_version";
/// On a serialised value's bytes: the hash of its type's name.
inline constexpr const char* type_attribute = "plenum_type";

/// The type as h5py maps it to NumPy's.
hdf5::Id hdf5_type(const detail::Type&);
/// A compound of two `part`s.
hdf5::Id hdf5_complex(hid_t part, const std::string& real = "r", const std::string& imaginary = "i");

}  // namespace plenum::dsm::files
