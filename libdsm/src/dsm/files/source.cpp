#include "dsm/files/source.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace plenum::dsm::files {
namespace {

using detail::Scalar;
using trace::hdf5::check;
using trace::hdf5::Id;

std::string contents_of(hid_t file) {
  constexpr std::size_t most_named = 20;
  std::vector<std::string> names;
  const auto note = [](hid_t group, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(group, name, H5P_DEFAULT) : H5I_INVALID_HID;
    if (dataset < 0) return 0;
    H5Dclose(dataset);
    found.push_back(found.size() < most_named ? fmt::format("'{}'", name) : "and more");
    return found.size() > most_named ? 1 : 0;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names);
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

std::string member_name(hid_t compound, unsigned member) {
  const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(compound, member), H5free_memory);
  return name ? name.get() : "";
}

/// Two floats of one type, named as h5py, Octave, netCDF and others name a complex number's parts.
bool is_complex(hid_t compound) {
  if (H5Tget_nmembers(compound) != 2 || H5Tget_member_class(compound, 0) != H5T_FLOAT) return false;
  const Id real(H5Tget_member_type(compound, 0), "a type"), imaginary(H5Tget_member_type(compound, 1), "a type");
  const auto begins = [&](unsigned member, const char* letters) {
    return member_name(compound, member).find_first_of(letters) == 0;
  };
  return H5Tequal(real, imaginary) > 0 && H5Tget_size(real) <= sizeof(double) && begins(0, "rR") && begins(1, "iI");
}

std::optional<detail::Type> nearest_type(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_ENUM: return nearest_type(Id(H5Tget_super(type), "a type"));
    case H5T_INTEGER: {
      if (size > sizeof(std::int64_t)) return std::nullopt;
      const int first = static_cast<int>(H5Tget_sign(type) == H5T_SGN_NONE ? Scalar::u8 : Scalar::i8);
      return detail::Type{std::bit_ceil(size), 0, static_cast<Scalar>(first + std::countr_zero(std::bit_ceil(size)))};
    }
    case H5T_FLOAT:
      if (size > sizeof(double)) return std::nullopt;
      return size <= sizeof(float) ? detail::type_of<float>() : detail::type_of<double>();
    case H5T_COMPOUND:
      if (!is_complex(type)) return std::nullopt;
      return size <= 2 * sizeof(float) ? detail::type_of<std::complex<float>>()
                                       : detail::type_of<std::complex<double>>();
    case H5T_OPAQUE: return detail::Type{size, 0, Scalar::plain};
    default: return std::nullopt;
  }
}

}  // namespace

Id open_to_read(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    throw UsageError(std::generic_category().message(errno));
  }
  if (!S_ISREG(status.st_mode)) throw UsageError("it is not a regular file");
  if (H5Fis_hdf5(path.c_str()) == 0) throw UsageError("it is not an HDF5 file");
  const hid_t opened = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (opened < 0) throw ResourceError("it is damaged, or still open for writing: " + hdf5_complaint());
  Id file(opened, "the file");
  std::uint64_t version = format_version;
  if (H5Aexists(file, version_attribute) > 0) trace::hdf5::read_attribute(file, version_attribute, version);
  if (version > format_version) {
    throw UsageError(fmt::format("it has format version {}, and this Plenum reads up to {}; use a newer one", version,
                                 format_version));
  }
  return file;
}

Source::Source(hid_t file, std::string name) : name_(std::move(name)) {
  const char* what = name_.c_str();
  const hid_t opened = H5Dopen2(file, what, H5P_DEFAULT);
  if (opened < 0) throw UsageError(fmt::format("it has no dataset '{}'; it has {}", name_, contents_of(file)));
  dataset_ = Id(opened, what);
  space_ = Id(H5Dget_space(dataset_), what);
  layout_ = Id(H5Dget_create_plist(dataset_), what);
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space_), what));
  check(H5Sget_simple_extent_dims(space_, extents.data(), nullptr), what);
  shape_.assign(extents.begin(), extents.end());
  if (H5Sget_simple_extent_type(space_) == H5S_NULL) shape_ = {0};
  if (H5Pget_layout(layout_) == H5D_CHUNKED && extents.size() <= grain_.size()) {
    check(H5Pget_chunk(layout_, static_cast<int>(extents.size()), extents.data()), what);
    std::ranges::copy(extents, grain_.begin());
  }
  learn_type();
}

void Source::learn_type() {
  Id stored(H5Dget_type(dataset_), name_.c_str());
  type_ = nearest_type(stored);
  if (!type_) {
    const H5T_class_t kind = H5Tget_class(stored);
    type_name_ = kind == H5T_STRING
                     ? "text"
                     : fmt::format("{}-byte {}", H5Tget_size(stored), kind == H5T_FLOAT ? "float" : "structure");
  } else if (type_->scalar == Scalar::plain) {
    type_name_ = fmt::format("{} opaque bytes", type_->size);
    memory_type_ = std::move(stored);
  } else {
    if (type_->scalar == Scalar::u8 && H5Aexists(dataset_, type_attribute) > 0) {
      type_ = {0, 0, Scalar::serialised};
      trace::hdf5::read_attribute(dataset_, type_attribute, type_->name);
    }
    type_name_ = describe(*type_);
    memory_type_ = H5Tget_class(stored) == H5T_COMPOUND
                       ? hdf5_type(*type_, member_name(stored, 0), member_name(stored, 1))
                       : hdf5_type(*type_);
  }
}

std::string Source::description() const {
  return fmt::format("dataset '{}' ({}, {})", name_, type_name_,
                     shape_.empty() ? "one value" : fmt::format("shape {}", shape_));
}

void Source::check_filters() const {
  for (int i = 0; i < H5Pget_nfilters(layout_); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(layout_, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw UsageError(
        fmt::format("{} needs the filter '{}' ({}), which this HDF5 lacks; write it with gzip, or set HDF5_PLUGIN_PATH",
                    description(), name.data(), filter));
  }
}

void Source::read(const std::optional<Bounds>& box, void* out) const {
  const char* what = name_.c_str();
  Id memory;
  if (box) {
    std::array<hsize_t, 4> start{}, count{};
    for (std::size_t d = 0; d < 4; ++d) {
      start[d] = box->begin[d];
      count[d] = box->end[d] - box->begin[d];
    }
    check(H5Sselect_hyperslab(space_, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), what);
    memory = Id(H5Screate_simple(static_cast<int>(shape_.size()), count.data(), nullptr), what);
  }
  if (H5Dread(dataset_, memory_type_, box ? hid_t{memory} : H5S_ALL, box ? hid_t{space_} : H5S_ALL, H5P_DEFAULT, out) <
      0) {
    throw ResourceError(fmt::format("{} is damaged: {}", description(), hdf5_complaint()));
  }
}

}  // namespace plenum::dsm::files
