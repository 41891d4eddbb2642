#include "base/hdf5.hpp"

#include <mutex>

namespace plenum::inline base::hdf5 {
namespace {

#ifdef H5_HAVE_THREADSAFE
constexpr bool locks_itself = true;
#else
constexpr bool locks_itself = false;
#endif

/// An HDF5 that is not thread-safe has one state for the whole process, so Plenum's threads take turns in it.
std::recursive_mutex& turn() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace

std::string complaint() {
  std::string cause = "HDF5 gives no reason";
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  return cause;
}

bool failed_with(hid_t minor_error) {
  std::pair search(minor_error, false);
  const auto compare = [](unsigned, const H5E_error2_t* error, void* state) -> herr_t {
    auto& [wanted, found] = *static_cast<decltype(search)*>(state);
    found = found || error->min_num == wanted;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, compare, &search);
  return search.second;
}

Silence::Silence() {
  if (!locks_itself) turn().lock();
  H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Silence::~Silence() {
  H5Eclear2(H5E_DEFAULT);
  H5Eset_auto2(H5E_DEFAULT, handler_, data_);
  if (!locks_itself) turn().unlock();
}

Id integer_type(std::size_t bytes, bool is_signed) {
  const hid_t unsigned_type = bytes == 1 ? H5T_NATIVE_UINT8 : bytes == 4 ? H5T_NATIVE_UINT32 : H5T_NATIVE_UINT64;
  Id type(H5Tcopy(unsigned_type), "an integer type");
  if (is_signed) check(H5Tset_sign(type, H5T_SGN_2), "an integer type");
  return type;
}

Id string_type() {
  Id type(H5Tcopy(H5T_C_S1), "a string type");
  check(H5Tset_size(type, H5T_VARIABLE), "a string type");
  check(H5Tset_cset(type, H5T_CSET_UTF8), "a string type");
  return type;
}

Id create_group(hid_t parent, const char* name) {
  return {H5Gcreate2(parent, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name};
}

Id create_dataset(hid_t parent, const char* name, hid_t type, std::size_t length, hid_t properties) {
  const hsize_t extent = length;
  const Id space(H5Screate_simple(1, &extent, nullptr), name);
  return {H5Dcreate2(parent, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT), name};
}

Id open_dataset(hid_t parent, const std::string& name) {
  return {H5Dopen2(parent, name.c_str(), H5P_DEFAULT), name.c_str()};
}

std::size_t length_of(hid_t dataset) {
  const Id space(H5Dget_space(dataset), "a dataset's extent");
  return static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space), "a dataset's extent"));
}

herr_t read_chunk(hid_t dataset, const hsize_t* corner, std::uint32_t& skipped_filters, std::span<std::byte> into) {
#if H5_VERSION_GE(2, 0, 0)
  std::size_t size = into.size();
  const herr_t status = H5Dread_chunk2(dataset, H5P_DEFAULT, corner, &skipped_filters, into.data(), &size);
  return size == into.size() ? status : -1;
#else
  return H5Dread_chunk(dataset, H5P_DEFAULT, corner, &skipped_filters, into.data());
#endif
}

void write_raw_attribute(hid_t parent, const char* name, hid_t type, const void* value) {
  const Id space(H5Screate(H5S_SCALAR), name);
  const Id attribute(H5Acreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT), name);
  check(H5Awrite(attribute, type, value), name);
}

void read_raw_attribute(hid_t parent, const char* name, hid_t type, void* value) {
  const Id attribute(H5Aopen(parent, name, H5P_DEFAULT), name);
  const Id space(H5Aget_space(attribute), name);
  if (H5Sget_simple_extent_npoints(space) != 1)
    throw Corrupt(std::string("the attribute ") + name + " is not one value");
  check(H5Aread(attribute, type, value), name);
}

}  // namespace plenum::inline base::hdf5
