#pragma once

#include "base/hdf5_file.hpp"
#include "dsm/files/draft.hpp"
#include "dsm/files/format.hpp"
#include "dsm/files/references.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace plenum::dsm::files {

/// What a save keeps of the file that it replaces. It is copied object by object into a new file, because HDF5 forgets
/// a file's free space when it closes it: a file that was changed in place would grow with every save.
class Heritage {
 public:
  /// Nothing.
  Heritage() = default;
  /// Nothing, if the file is absent or empty. Throws if it cannot be read.
  explicit Heritage(std::string path);

  /// Leaves out the dataset of this name, if there is one. Its successor gets its attributes, and references to it.
  void give_up(const std::string& name);
  /// Lets the successor grow where the old dataset could, and order its attributes likewise.
  void shape_successor(const std::string& name, hid_t properties, std::vector<hsize_t>& limits) const;

  hdf5::Id file_properties() const;
  /// Before the new datasets are made.
  void copy_objects(hid_t to, const Draft&);
  /// After that. It also copies the datasets that hold references, since those can name any object.
  void copy_attributes(hid_t to) const;

 private:
  /// Returns whether it made a group, whose links are then to be copied.
  bool copy_link(const std::string& path, hid_t to);
  hsize_t user_block_bytes() const;
  void copy_user_block(const Draft&) const;

  std::string path_;
  hdf5::File file_;
  std::set<std::pair<Address, std::string>> given_up_;  // links, by group and name
  std::map<std::string, Address> predecessors_;         // by the successor's name
  Paths paths_;                                         // of the objects that were copied
};

}  // namespace plenum::dsm::files
