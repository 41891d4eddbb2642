#pragma once

#include "base/hdf5_file.hpp"
#include "dsm/files/format.hpp"

#include <optional>
#include <vector>

namespace plenum::dsm::files {

/// Opens any HDF5 file to read, or says why not.
hdf5::File open_to_read(const std::string& path);

/// Whether a dataset only stands for a netCDF dimension that has no variable.
bool is_bare_dimension(hid_t dataset);

/// A dataset of a file that any program wrote.
class Source {
 public:
  /// Throws UsageError, naming what the file does hold, if there is no such dataset.
  Source(hid_t file, std::string name);

  hid_t id() const { return dataset_; }
  hid_t properties() const { return layout_; }
  const std::vector<std::size_t>& shape() const { return shape_; }
  /// The type that holds its elements unchanged, if there is one.
  const std::optional<detail::Type>& type() const { return type_; }
  /// Such as "dataset 'grid' (double, shape [3, 4])".
  std::string description() const;
  /// Holds its leading dimensions at these indices, so that at most four remain for grain() and read().
  void hold(std::span<const std::size_t> leading);
  /// What must be decoded as a whole: a chunk or, if there are none, an element.
  const Coordinates& grain() const { return grain_; }
  /// Whether read() does best with one grain at a time.
  bool prefers_grains() const { return checksummed_bytes_ > 0; }
  /// Whether it can have damage that only reading it shows.
  bool may_hide_damage() const;

  /// Throws UsageError if this HDF5 lacks one of the dataset's filters.
  void check_filters() const;
  /// Reads a box, or all, as type(). The result lies in `room`. Throws ResourceError if the file is damaged.
  std::span<const std::byte> read(const std::optional<Bounds>&, std::vector<std::byte>& room) const;

 private:
  void open(hid_t file);
  void learn_type();
  std::span<const std::byte> read_within_chunk(const Bounds&, std::vector<std::byte>& room) const;

  std::string name_, type_name_;
  hdf5::Id dataset_, space_, layout_, memory_type_;
  std::vector<std::size_t> shape_;
  std::vector<hsize_t> chunk_, held_;  // an extent for each dimension, and an index for each leading one
  std::optional<detail::Type> type_;
  Coordinates grain_{1, 1, 1, 1};
  std::size_t checksummed_bytes_ = 0;  // of each chunk, if they are large and stored as in memory, with a checksum
};

}  // namespace plenum::dsm::files
