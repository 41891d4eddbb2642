#include "dsm/files/heritage.hpp"

#include "dsm/files/encoding.hpp"
#include "dsm/files/source.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <filesystem>

namespace plenum::dsm::files {
namespace {

using hdf5::check;
using hdf5::Id;

/// Runs a step that reads the old file.
template <class F>
void keeping(const std::string& what, F step) {
  const char* remedy = "to drop what the file holds, remove it or save with Existing::replace";
  try {
    step();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}; {}", error.what(), remedy));
  } catch (const Error& error) {
    throw ResourceError(fmt::format("{} cannot be kept: {}; {}", what, error.what(), remedy));
  }
}

H5_index_t index_for(unsigned order) { return order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME; }

template <class Info>
herr_t note_name(hid_t /*object*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

Id properties_of(hid_t object) {
  const H5I_type_t kind = H5Iget_type(object);
  return {kind == H5I_GROUP     ? H5Gget_create_plist(object)
          : kind == H5I_DATASET ? H5Dget_create_plist(object)
                                : H5Tget_create_plist(object),
          "an object's properties"};
}

unsigned attribute_order(hid_t object) {
  unsigned order = 0;
  check(H5Pget_attr_creation_order(properties_of(object), &order), "the order of attributes");
  return order;
}

unsigned link_order(hid_t group) {
  unsigned order = 0;
  check(H5Pget_link_creation_order(properties_of(group), &order), "the order of links");
  return order;
}

void order_like(hid_t group, hid_t properties) {
  check(H5Pset_link_creation_order(properties, link_order(group)), "the order of links");
  check(H5Pset_attr_creation_order(properties, attribute_order(group)), "the order of attributes");
}

struct Extents {
  explicit Extents(hid_t dataset) {
    const Id space(H5Dget_space(dataset), "a shape");
    shape.resize(check(H5Sget_simple_extent_ndims(space), "a shape"));
    limits.resize(shape.size());
    check(H5Sget_simple_extent_dims(space, shape.data(), limits.data()), "a shape");
  }

  /// Whether the dataset could have been given that shape.
  bool allow(const std::vector<hsize_t>& other) const {
    if (other.size() != shape.size()) return false;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      if (other[d] != shape[d] && limits[d] != H5S_UNLIMITED) return false;
    }
    return true;
  }

  std::vector<hsize_t> shape, limits;
};

/// Whether an attribute of a dataset would be untrue of its successor, and so mislead a reader.
bool is_outdated(const std::string& name, hid_t old, hid_t successor) {
  const Id type(H5Dget_type(successor), "a type"), stored(H5Dget_type(old), "a type");
  const bool same_type = H5Tget_class(stored) == H5Tget_class(type) &&
                         H5Tequal(Id(H5Tget_native_type(stored, H5T_DIR_ASCEND), "a type"), type) > 0;
  // Only integers are loaded as they were stored.
  if (std::ranges::count(encoding_attributes, name) > 0) return !same_type || H5Tget_class(type) != H5T_INTEGER;
  if (name == "DIMENSION_LIST" || name == "DIMENSION_LABELS" || name == "_Netcdf4Coordinates") {
    return !Extents(old).allow(Extents(successor).shape);
  }
  if (name == "NAME") return is_bare_dimension(old);
  if (name == "CLASS") {  // PyTables' classes each have a layout of their own
    const std::string value = text_attribute(old, "CLASS");
    return value == "TABLE" || value.ends_with("ARRAY");
  }
  return name == type_attribute || name == "MATLAB_empty" || (name == "MATLAB_class" && !same_type);
}

void copy_attribute(hid_t from, const char* name, hid_t to, const Referee& referee) {
  const Id old(H5Aopen(from, name, H5P_DEFAULT), name);
  const Id type(H5Tcopy(Id(H5Aget_type(old), name)), name), space(H5Aget_space(old), name);
  const Id copy(H5Acreate2(to, name, type, space, Id(H5Aget_create_plist(old), name), H5P_DEFAULT), name);
  referee.carry(
      type, space, [&](void* values) { check(H5Aread(old, type, values), name); },
      [&](void* values) { check(H5Awrite(copy, type, values), name); });
}

template <class Filter>
void copy_attributes_if(hid_t from, hid_t to, const Referee& referee, Filter is_wanted) {
  std::vector<std::string> names;
  check(H5Aiterate2(from, index_for(attribute_order(from)), H5_ITER_INC, nullptr, note_name, &names), "attributes");
  for (const std::string& name : names) {
    if (is_wanted(name)) copy_attribute(from, name.c_str(), to, referee);
  }
}

void copy_references(hid_t from, hid_t to, const Referee& referee) {
  const char* what = "references";
  if (H5Iget_type(from) != H5I_DATASET) return;
  const Id type(H5Tcopy(from), what), space(H5Dget_space(from), what), layout = properties_of(from);
  const bool is_elsewhere = H5Pget_layout(layout) == H5D_VIRTUAL || H5Pget_external_count(layout) > 0;
  if (is_elsewhere || H5Tdetect_class(type, H5T_REFERENCE) <= 0) return;
  referee.carry(
      type, space, [&](void* values) { check(H5Dread(from, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), what); },
      [&](void* values) { check(H5Dwrite(to, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), what); });
}

void copy_comment(hid_t from, hid_t to) {
  std::string comment(check(H5Oget_comment(from, nullptr, 0), "a comment"), '\0');
  if (comment.empty()) return;
  check(H5Oget_comment(from, comment.data(), comment.size() + 1), "a comment");
  check(H5Oset_comment(to, comment.c_str()), "a comment");
}

Id open_object(hid_t file, const std::string& path) { return {H5Oopen(file, path.c_str(), H5P_DEFAULT), path.c_str()}; }

}  // namespace

Heritage::Heritage(std::string path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_) || std::filesystem::is_empty(path_)) return;
  keeping("its contents", [this] { file_ = open_to_read(path_); });
}

// Whatever is wrong with a name shows when the new dataset is made, and any damage when the objects are copied.
void Heritage::give_up(const std::string& name) {
  if (!file_.is_open()) return;
  const std::filesystem::path path = std::filesystem::path("/") / name.substr(0, name.find_last_not_of('/') + 1);
  H5L_info_t link{};
  Address group = 0, old = 0;
  if (H5Lget_info(file_, path.c_str(), &link, H5P_DEFAULT) < 0 ||
      H5Rcreate(&group, file_, path.parent_path().c_str(), H5R_OBJECT, -1) < 0) {
    return;
  }
  const hid_t found = H5Oopen(file_, path.c_str(), H5P_DEFAULT);
  if (found >= 0 && H5Iget_type(Id(found, "an object")) != H5I_DATASET) return;
  given_up_.emplace(group, path.filename());
  if (link.type == H5L_TYPE_HARD && H5Rcreate(&old, file_, path.c_str(), H5R_OBJECT, -1) >= 0)
    predecessors_[name] = old;
}

void Heritage::shape_successor(const std::string& name, hid_t properties, std::vector<hsize_t>& limits) const {
  const auto found = predecessors_.find(name);
  if (found == predecessors_.end()) return;
  keeping(fmt::format("the attributes of '{}'", name), [&] {
    const Id old = open_object(file_, name);
    check(H5Pset_attr_creation_order(properties, attribute_order(old)), "the order of attributes");
    const Extents extents(old);
    for (std::size_t d = 0; d < limits.size() && limits.size() == extents.limits.size(); ++d) {
      if (extents.limits[d] == H5S_UNLIMITED) limits[d] = H5S_UNLIMITED;
    }
  });
}

Id Heritage::file_properties() const {
  const char* what = "file properties";
  Id properties(H5Pcreate(H5P_FILE_CREATE), what);
  check(H5Pset_obj_track_times(properties, false), what);
  if (!file_.is_open()) return properties;
  keeping("its contents", [&] {
    order_like(open_object(file_, "/"), properties);
    check(H5Pset_userblock(properties, user_block_bytes()), what);
  });
  return properties;
}

hsize_t Heritage::user_block_bytes() const {
  hsize_t bytes = 0;
  check(H5Pget_userblock(Id(H5Fget_create_plist(file_), "the user block"), &bytes), "the user block");
  return bytes;
}

void Heritage::copy_user_block(const Draft& draft) const {
  const base::File old = base::File::open(path_);
  const hsize_t bytes = user_block_bytes();
  std::vector<std::byte> piece(std::min<hsize_t>(bytes, 1 << 20));  // both are powers of two
  for (hsize_t done = 0; done < bytes; done += piece.size()) {
    old.read(done, piece);
    draft.write(done, piece);
  }
}

void Heritage::copy_objects(hid_t to, const Draft& draft) {
  if (!file_.is_open()) return;
  copy_user_block(draft);
  paths_[address_of(file_, "/")] = "/";
  for (std::vector<std::string> groups{"/"}; !groups.empty();) {
    const std::string path = std::move(groups.back());
    groups.pop_back();
    std::vector<std::string> names;
    keeping(fmt::format("'{}'", path), [&] {
      const Id group = open_object(file_, path);
      check(H5Literate(group, index_for(link_order(group)), H5_ITER_INC, nullptr, note_name, &names), "its links");
      const Address address = address_of(group, ".");
      std::erase_if(names, [&](const std::string& name) { return given_up_.contains({address, name}); });
    });
    for (const std::string& name : names) {
      keeping(fmt::format("'{}{}'", path, name), [&] {
        if (copy_link(path + name, to)) groups.push_back(path + name + '/');
      });
    }
  }
}

bool Heritage::copy_link(const std::string& path, hid_t to) {
  const char *name = path.c_str(), *what = "it";
  H5L_info_t link{};
  check(H5Lget_info(file_, name, &link, H5P_DEFAULT), what);
  const Id naming(H5Pcreate(H5P_LINK_CREATE), what);
  check(H5Pset_char_encoding(naming, link.cset), what);
  if (link.type != H5L_TYPE_HARD) {
    std::string target(link.u.val_size, '\0');
    check(H5Lget_val(file_, name, target.data(), target.size(), H5P_DEFAULT), what);
    check(link.type == H5L_TYPE_SOFT
              ? H5Lcreate_soft(target.c_str(), to, name, naming, H5P_DEFAULT)
              : H5Lcreate_ud(to, name, link.type, target.data(), target.size(), naming, H5P_DEFAULT),
          what);
    return false;
  }
  const auto [first, is_new] = paths_.emplace(address_of(file_, name), path);
  if (!is_new) {
    check(H5Lcreate_hard(to, first->second.c_str(), to, name, naming, H5P_DEFAULT), what);
    return false;
  }
  const Id object = open_object(file_, path);
  if (H5Iget_type(object) == H5I_GROUP) {
    const Id properties(H5Pcreate(H5P_GROUP_CREATE), what);
    order_like(object, properties);
    const Id group(H5Gcreate2(to, name, naming, properties, H5P_DEFAULT), what);
    copy_comment(object, group);
    return true;
  }
  // HDF5 would copy the references in attributes wrongly.
  const Id copying(H5Pcreate(H5P_OBJECT_COPY), what);
  check(H5Pset_copy_object(copying, H5O_COPY_WITHOUT_ATTR_FLAG | H5O_COPY_MERGE_COMMITTED_DTYPE_FLAG), what);
  check(H5Ocopy(file_, name, to, name, copying, naming), what);
  return false;
}

void Heritage::copy_attributes(hid_t to) const {
  if (!file_.is_open()) return;
  Paths all = paths_;
  for (const auto& [name, address] : predecessors_) all.emplace(address, name);
  const Referee referee(file_, to, all);
  for (const auto& entry : paths_) {
    const std::string& path = entry.second;
    keeping(fmt::format("'{}'", path), [&] {
      const Id old = open_object(file_, path), copy = open_object(to, path);
      if (path == "/") copy_comment(old, copy);
      copy_references(old, copy, referee);
      copy_attributes_if(old, copy, referee,
                         [&](const std::string& name) { return !has_attribute(copy, name.c_str()); });
    });
  }
  for (const auto& entry : predecessors_) {
    const std::string& path = entry.first;
    keeping(fmt::format("the attributes of '{}'", path), [&] {
      const Id old = open_object(file_, path), successor = open_object(to, path);
      copy_attributes_if(old, successor, referee, [&](const std::string& name) {
        return !has_attribute(successor, name.c_str()) && !is_outdated(name, old, successor);
      });
    });
  }
}

}  // namespace plenum::dsm::files
