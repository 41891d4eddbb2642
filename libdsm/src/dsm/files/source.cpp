#include "dsm/files/source.hpp"

#include "dsm/files/attributes.hpp"
#include "dsm/files/checksum.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <numeric>
#include <system_error>

namespace plenum::dsm::files {
namespace {

using detail::Scalar;
using hdf5::check;
using hdf5::complaint;
using hdf5::Id;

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
  return H5Tequal(real, imaginary) > 0 && begins(0, "rR") && begins(1, "iI");
}

/// A type of Plenum's that holds a stored type's values unchanged, and what HDF5 is to call it.
struct Reading {
  detail::Type type;
  Id in_memory;
};

template <class T>
Reading reading_as(hid_t native, bool is_complex) {
  return {is_complex ? detail::type_of<std::complex<T>>() : detail::type_of<T>(), Id(H5Tcopy(native), "a type")};
}

/// Of a complex number, `in_memory` is one part.
std::optional<Reading> real_reading(hid_t real, bool is_complex) {
  std::size_t sign_at = 0, exponent_at = 0, exponent_bits = 0, mantissa_at = 0, mantissa_bits = 0;
  check(H5Tget_fields(real, &sign_at, &exponent_at, &exponent_bits, &mantissa_at, &mantissa_bits), "a type");
  if (H5Tget_size(real) <= sizeof(float)) return reading_as<float>(H5T_NATIVE_FLOAT, is_complex);
  if (H5Tget_size(real) <= sizeof(double)) return reading_as<double>(H5T_NATIVE_DOUBLE, is_complex);
  if (mantissa_bits > std::numeric_limits<long double>::digits) return std::nullopt;
  return reading_as<long double>(H5T_NATIVE_LDOUBLE, is_complex);
}

std::optional<Reading> reading_of(hid_t stored) {
  const char* what = "a type";
  const std::size_t size = H5Tget_size(stored);
  switch (const H5T_class_t kind = H5Tget_class(stored)) {
    case H5T_ENUM: return reading_of(Id(H5Tget_super(stored), what));
    case H5T_BITFIELD:
    case H5T_INTEGER: {
      if (size > sizeof(std::int64_t)) return std::nullopt;
      const bool is_signed = kind == H5T_INTEGER && H5Tget_sign(stored) != H5T_SGN_NONE;
      const int width = std::countr_zero(std::bit_ceil(size));
      const detail::Type type{std::bit_ceil(size), 0,
                              static_cast<Scalar>(static_cast<int>(is_signed ? Scalar::i8 : Scalar::u8) + width)};
      const std::array bitfields{H5T_NATIVE_B8, H5T_NATIVE_B16, H5T_NATIVE_B32, H5T_NATIVE_B64};
      return Reading{type, kind == H5T_INTEGER ? hdf5_type(type) : Id(H5Tcopy(bitfields.at(width)), what)};
    }
    case H5T_FLOAT: return real_reading(stored, false);
    case H5T_COMPOUND: {
      if (!is_complex(stored)) return std::nullopt;
      std::optional<Reading> reading = real_reading(Id(H5Tget_member_type(stored, 0), what), true);
      if (reading)
        reading->in_memory = hdf5_complex(reading->in_memory, member_name(stored, 0), member_name(stored, 1));
      return reading;
    }
#if H5_VERSION_GE(2, 0, 0)
    case H5T_COMPLEX: {
      std::optional<Reading> reading = real_reading(Id(H5Tget_super(stored), what), true);
      if (reading) reading->in_memory = Id(H5Tcomplex_create(reading->in_memory), what);
      return reading;
    }
#endif
    case H5T_OPAQUE: return Reading{{size, 0, Scalar::plain}, Id(H5Tcopy(stored), what)};
    default: return std::nullopt;
  }
}

}  // namespace

hdf5::File open_to_read(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
    throw UsageError(std::generic_category().message(errno));
  }
  if (!S_ISREG(status.st_mode)) throw UsageError("it is not a regular file");
  hdf5::File file(path);
  if (!file.is_open()) {
    if (hdf5::failed_with(H5E_NOTHDF5)) throw UsageError("it is not an HDF5 file");
    const std::string cause = complaint();
    // If the writer is this process, HDF5's default driver shares the open file.
    const hid_t shared = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    if (shared < 0) throw ResourceError("it is damaged, or still open for writing: " + cause);
    file = hdf5::File(Id(shared, "the file"));
  }
  std::uint64_t version = format_version;
  if (has_attribute(file, version_attribute)) hdf5::read_attribute(file, version_attribute, version);
  if (version > format_version) {
    throw UsageError(fmt::format("it has format version {}, and this Plenum reads up to {}; use a newer one", version,
                                 format_version));
  }
  return file;
}

bool is_bare_dimension(hid_t dataset) {
  return text_attribute(dataset, "NAME").starts_with("This is a netCDF dimension but not a netCDF variable");
}

Source::Source(hid_t file, std::string name) : name_(std::move(name)) {
  const char* what = name_.c_str();
  open(file);
  space_ = Id(H5Dget_space(dataset_), what);
  layout_ = Id(H5Dget_create_plist(dataset_), what);
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space_), what));
  check(H5Sget_simple_extent_dims(space_, extents.data(), nullptr), what);
  shape_.assign(extents.begin(), extents.end());
  if (H5Sget_simple_extent_type(space_) == H5S_NULL) shape_ = {0};
  chunk_.assign(extents.size(), 1);
  if (H5Pget_layout(layout_) == H5D_CHUNKED)
    check(H5Pget_chunk(layout_, static_cast<int>(chunk_.size()), chunk_.data()), what);
  if (chunk_.size() <= grain_.size()) hold({});
  learn_type();
}

void Source::hold(std::span<const std::size_t> leading) {
  held_.assign(leading.begin(), leading.end());
  grain_.fill(1);
  std::ranges::copy(std::span(chunk_).subspan(held_.size()), grain_.begin());
}

void Source::open(hid_t file) {
  const char* what = name_.c_str();
  const hid_t opened = name_.find('\0') == std::string::npos ? H5Dopen2(file, what, H5P_DEFAULT) : H5I_INVALID_HID;
  if (opened < 0 && hdf5::failed_with(H5E_CANTPROTECT)) {
    throw ResourceError(fmt::format("dataset '{}' is damaged: {}", name_, complaint()));
  }
  if (opened < 0) throw UsageError(fmt::format("it has no dataset '{}'; it has {}", name_, contents_of(file)));
  dataset_ = Id(opened, what);
  if (is_bare_dimension(dataset_)) {
    // So netCDF stores a variable that has a dimension's name but is not its coordinate.
    std::filesystem::path alias(name_);
    alias.replace_filename("_nc4_non_coord_" + alias.filename().string());
    const hid_t variable = H5Dopen2(file, alias.c_str(), H5P_DEFAULT);
    if (variable < 0) {
      throw UsageError(fmt::format("'{}' is a netCDF dimension that has no variable, and so no values", name_));
    }
    dataset_ = Id(variable, what);
  }
  const std::vector<long double> is_empty = number_attribute(dataset_, "MATLAB_empty").values;
  if (!is_empty.empty() && is_empty[0] != 0) {
    throw UsageError(fmt::format("'{}' is an empty MATLAB array (MATLAB_empty), and so has no values", name_));
  }
}

void Source::learn_type() {
  const Id stored(H5Dget_type(dataset_), name_.c_str());
  const H5T_class_t kind = H5Tget_class(stored);
  std::optional<Reading> reading = reading_of(stored);
  if (!reading) {
    type_name_ = kind == H5T_STRING
                     ? "text"
                     : fmt::format("{}-byte {}", H5Tget_size(stored), kind == H5T_FLOAT ? "float" : "structure");
    return;
  }
  type_ = reading->type;
  memory_type_ = std::move(reading->in_memory);
  if (type_->scalar == Scalar::u8 && has_attribute(dataset_, type_attribute)) {
    type_ = {0, 0, Scalar::serialised};
    hdf5::read_attribute(dataset_, type_attribute, type_->name);
  }
  type_name_ = kind == H5T_OPAQUE               ? fmt::format("{} opaque bytes", type_->size)
               : type_->scalar != Scalar::plain ? describe(*type_)
               : kind == H5T_FLOAT              ? "long double"
                                                : "complex long double";

  constexpr std::size_t large = 1 << 16;
  const std::size_t chunk_bytes = std::accumulate(chunk_.begin(), chunk_.end(), type_->size, std::multiplies());
  if (chunk_bytes >= large && H5Pget_nfilters(layout_) == 1 && H5Tequal(stored, memory_type_) > 0 &&
      H5Pget_filter2(layout_, 0, nullptr, nullptr, nullptr, 0, nullptr, nullptr) == H5Z_FILTER_FLETCHER32) {
    checksummed_bytes_ = chunk_bytes;
  }
}

bool Source::may_hide_damage() const {
  return H5Pget_layout(layout_) != H5D_CONTIGUOUS || H5Pget_external_count(layout_) > 0;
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

/// Several times faster than HDF5's filter. It is empty if anything is amiss, and then HDF5 has the last word.
Bytes Source::read_within_chunk(const Bounds& box, std::vector<std::byte>& room) const {
  std::array<hsize_t, H5S_MAX_RANK + 4> corner{};
  std::size_t grains_before = 0;
  for (std::size_t d = 0; d < held_.size(); ++d) {
    corner[d] = held_[d] - held_[d] % chunk_[d];
    grains_before = grains_before * chunk_[d] + held_[d] % chunk_[d];
  }
  Coordinates first{}, last{};
  for (std::size_t d = 0; d < 4; ++d) {
    first[d] = box.begin[d] % grain_[d];
    corner[held_.size() + d] = box.begin[d] - first[d];
    last[d] = first[d] + box.end[d] - 1 - box.begin[d];
    if (last[d] >= grain_[d]) return {};
  }
  if (offset_in(grain_, last) - offset_in(grain_, first) + 1 != volume(box)) return {};
  hsize_t stored = 0;
  if (H5Dget_chunk_storage_size(dataset_, corner.data(), &stored) < 0) return {};
  if (stored != checksummed_bytes_ + sizeof(Checksum)) return {};
  room.resize(stored);
  std::uint32_t skipped_filters = 0;
  if (hdf5::read_chunk(dataset_, corner.data(), skipped_filters, room) < 0) return {};
  const Bytes chunk = Bytes(room).first(checksummed_bytes_);
  if (!std::ranges::equal(fletcher32(chunk), Bytes(room).last(sizeof(Checksum)))) return {};
  const std::size_t size = H5Tget_size(memory_type_);
  return chunk.subspan((grains_before * volume({.end = grain_}) + offset_in(grain_, first)) * size, volume(box) * size);
}

Bytes Source::read(const std::optional<Bounds>& box, std::vector<std::byte>& room) const {
  const char* what = name_.c_str();
  const std::size_t count = box ? volume(*box) : check(H5Sget_simple_extent_npoints(space_), what);
  if (count == 0) return {};
  if (box && prefers_grains()) {
    if (const Bytes found = read_within_chunk(*box, room); !found.empty()) return found;
  }
  // HDF5 leaves alone what was never written, if the dataset has no fill value.
  room.assign(count * H5Tget_size(memory_type_), std::byte{});
  const bool is_part = box && !shape_.empty();
  Id memory;
  if (is_part) {
    std::vector<hsize_t> start = held_, count(held_.size(), 1);
    for (std::size_t d = 0; d < 4; ++d) {
      start.push_back(box->begin[d]);
      count.push_back(box->end[d] - box->begin[d]);
    }
    check(H5Sselect_hyperslab(space_, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr), what);
    memory = Id(H5Screate_simple(static_cast<int>(shape_.size()), count.data(), nullptr), what);
  }
  const hid_t selected = is_part ? hid_t{space_} : H5S_ALL;
  if (H5Dread(dataset_, memory_type_, is_part ? hid_t{memory} : H5S_ALL, selected, H5P_DEFAULT, room.data()) < 0) {
    throw ResourceError(fmt::format("{} is damaged: {}", description(), complaint()));
  }
  return room;
}

}  // namespace plenum::dsm::files
