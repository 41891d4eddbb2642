#include "dsm/files/format.hpp"

namespace plenum::dsm::files {

using detail::Scalar;
using hdf5::check;
using hdf5::Id;

Id hdf5_complex(hid_t part, const std::string& real, const std::string& imaginary) {
  const char* what = "a complex type";
  Id complex(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)), what);
  check(H5Tinsert(complex, real.c_str(), 0, part), what);
  check(H5Tinsert(complex, imaginary.c_str(), H5Tget_size(part), part), what);
  return complex;
}

Id hdf5_type(const detail::Type& type) {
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
    case Scalar::c32: return hdf5_complex(H5T_NATIVE_FLOAT);
    case Scalar::c64: return hdf5_complex(H5T_NATIVE_DOUBLE);
    default: {
      const std::array natives{H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                               H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64,
                               H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
      return {H5Tcopy(natives.at(static_cast<std::size_t>(type.scalar))), what};
    }
  }
}

}  // namespace plenum::dsm::files
