#pragma once

#include "dsm/files/format.hpp"

#include <optional>

namespace plenum::dsm::files {

/// Opens any HDF5 file to read, or says why not.
trace::hdf5::Id open_to_read(const std::string& path);

/// A dataset of a file that any program wrote.
class Source {
 public:
  /// Throws UsageError, naming what the file does hold, if there is no such dataset.
  Source(hid_t file, std::string name);

  const std::vector<std::size_t>& shape() const { return shape_; }
  /// The type that holds its elements unchanged, if Plenum has one.
  const std::optional<detail::Type>& type() const { return type_; }
  /// Such as "dataset 'grid' (double, shape [3, 4])".
  std::string description() const;
  /// What must be decoded as a whole: a chunk or, if there are none, an element.
  const Coordinates& grain() const { return grain_; }

  /// Throws UsageError if this HDF5 lacks one of the dataset's filters.
  void check_filters() const;
  /// Reads a box, or all, as type(). Throws ResourceError if the file is damaged.
  void read(const std::optional<Bounds>&, void* out) const;

 private:
  void learn_type();

  std::string name_, type_name_;
  trace::hdf5::Id dataset_, space_, layout_, memory_type_;
  std::vector<std::size_t> shape_;
  std::optional<detail::Type> type_;
  Coordinates grain_{1, 1, 1, 1};
};

}  // namespace plenum::dsm::files
