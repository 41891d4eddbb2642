#pragma once

// How arrays and variables are laid out in HDF5.

#include "dsm/array/geometry.hpp"
#include "dsm/files/draft.hpp"
#include "trace/store/hdf5.hpp"

#include <string>
#include <vector>

namespace plenum::dsm::files {

inline constexpr std::uint64_t format_version = 1;
inline constexpr const char* version_attribute = "plenum_format_version";
/// On a serialised value's bytes: the hash of its type's name.
inline constexpr const char* type_attribute = "plenum_type";

/// The type as h5py maps it to NumPy's. A complex number's parts have the given names.
trace::hdf5::Id hdf5_type(const detail::Type&, const std::string& real = "r", const std::string& imaginary = "i");

/// The cause of the last failed HDF5 call on this thread.
std::string hdf5_complaint();

/// A contiguous dataset to be. A single value has no extents.
struct Slot {
  std::string name;
  detail::Type type;
  std::vector<hsize_t> shape;
};

/// A file's metadata, made in memory: HDF5 meets a full disk late, and does not recover from it.
class Skeleton {
 public:
  /// Throws UsageError if a name cannot be used.
  explicit Skeleton(const std::vector<Slot>&);

  std::uint64_t file_bytes() const;
  /// Where each dataset's elements go.
  const std::vector<std::uint64_t>& offsets() const { return offsets_; }
  void copy_to(const Draft&) const;

 private:
  trace::Descriptor memory_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace plenum::dsm::files
