#include "dsm/files/format.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <numeric>

namespace plenum::dsm::files {
namespace {

using detail::Scalar;
using trace::hdf5::check;
using trace::hdf5::Id;

std::uint64_t add_dataset(hid_t file, const Slot& slot) {
  const char* name = slot.name.c_str();
  const Id links(H5Pcreate(H5P_LINK_CREATE), name), layout(H5Pcreate(H5P_DATASET_CREATE), name);
  check(H5Pset_create_intermediate_group(links, 1), name);
  check(H5Pset_char_encoding(links, H5T_CSET_UTF8), name);
  check(H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY), name);
  check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER), name);
  check(H5Pset_obj_track_times(layout, false), name);
  const Id space(H5Screate_simple(static_cast<int>(slot.shape.size()), slot.shape.data(), nullptr), name);
  const Id type = hdf5_type(slot.type);
  const bool is_text = slot.name.find('\0') == std::string::npos;
  const hid_t created = is_text ? H5Dcreate2(file, name, type, space, links, layout, H5P_DEFAULT) : H5I_INVALID_HID;
  if (created < 0) {
    throw UsageError(
        fmt::format("a dataset cannot be called '{}'; give each a name that no other dataset or group has", name));
  }
  const Id dataset(created, name);
  if (slot.type.scalar == Scalar::serialised) trace::hdf5::write_attribute(dataset, type_attribute, slot.type.name);
  return H5Dget_offset(dataset);
}

/// Passing the limit would raise SIGXFSZ.
void check_size_limit(const std::vector<Slot>& slots) {
  constexpr std::uint64_t ample_metadata = 1 << 13;
  std::uint64_t bytes = ample_metadata;
  for (const Slot& slot : slots) {
    bytes += ample_metadata + std::accumulate(slot.shape.begin(), slot.shape.end(),
                                              std::max<hsize_t>(slot.type.size, 1), std::multiplies());
  }
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur) return;
  throw ResourceError(
      fmt::format("it needs about {} bytes, and a file may have {}; raise ulimit -f", bytes, limit.rlim_cur));
}

}  // namespace

Id hdf5_type(const detail::Type& type, const std::string& real, const std::string& imaginary) {
  const char* what = "a type";
  switch (type.scalar) {
    case Scalar::plain: return {H5Tcreate(H5T_OPAQUE, type.size), what};
    case Scalar::serialised: return {H5Tcopy(H5T_NATIVE_UINT8), what};
    case Scalar::boolean: {
      Id boolean(H5Tenum_create(H5T_NATIVE_INT8), what);
      for (const std::int8_t value : {0, 1})
        check(H5Tenum_insert(boolean, value == 0 ? "FALSE" : "TRUE", &value), what);
      return boolean;
    }
    case Scalar::c32:
    case Scalar::c64: {
      const hid_t part = type.scalar == Scalar::c32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
      Id complex(H5Tcreate(H5T_COMPOUND, type.size), what);
      check(H5Tinsert(complex, real.c_str(), 0, part), what);
      check(H5Tinsert(complex, imaginary.c_str(), type.size / 2, part), what);
      return complex;
    }
    default: {
      const std::array natives{H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                               H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64,
                               H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
      return {H5Tcopy(natives.at(static_cast<std::size_t>(type.scalar))), what};
    }
  }
}

std::string hdf5_complaint() {
  std::string cause = "HDF5 gives no reason";
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  return cause;
}

// The file in memory is sparse: HDF5 sets each dataset's room aside, and writes nothing there.
Skeleton::Skeleton(const std::vector<Slot>& slots) : memory_(memfd_create("plenum-file", MFD_CLOEXEC)) {
  if (!memory_) trace::throw_system_error("create", "a file in memory");
  check_size_limit(slots);
  const char* what = "a new file";
  const trace::hdf5::Silence silence;
  const Id access(H5Pcreate(H5P_FILE_ACCESS), what);
  check(H5Pset_fapl_stdio(access), what);  // the default driver insists on a real path
  check(H5Pset_alignment(access, 1 << 16, 1 << 12), what);
  const std::string path = fmt::format("/proc/self/fd/{}", memory_.get());
  const Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), what);
  trace::hdf5::write_attribute(file, version_attribute, format_version);
  for (const Slot& slot : slots) offsets_.push_back(add_dataset(file, slot));
  check(H5Fflush(file, H5F_SCOPE_LOCAL), what);
}

std::uint64_t Skeleton::file_bytes() const { return lseek(memory_.get(), 0, SEEK_END); }

void Skeleton::copy_to(const Draft& file) const {
  std::vector<std::byte> bytes;
  for (off_t begin = 0, end = 0; (begin = lseek(memory_.get(), end, SEEK_DATA)) >= 0;) {
    end = lseek(memory_.get(), begin, SEEK_HOLE);
    bytes.resize(end - begin);
    if (pread(memory_.get(), bytes.data(), bytes.size(), begin) != end - begin) {
      trace::throw_system_error("read", "a file in memory");
    }
    file.write(begin, bytes);
  }
}

}  // namespace plenum::dsm::files
