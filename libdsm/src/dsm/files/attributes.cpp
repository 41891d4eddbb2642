#include "dsm/files/attributes.hpp"

namespace plenum::dsm::files {
namespace {

using hdf5::check;
using hdf5::Id;

struct OpenAttribute {
  OpenAttribute(hid_t object, const char* name)
      : id(H5Aopen(object, name, H5P_DEFAULT), name),
        type(H5Aget_type(id), name),
        count(check(H5Sget_simple_extent_npoints(Id(H5Aget_space(id), name)), name)) {}

  Id id, type;
  std::size_t count;
};

}  // namespace

bool has_attribute(hid_t object, const char* name) { return check(H5Aexists(object, name), name) > 0; }

std::string text_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const OpenAttribute attribute(object, name);
  if (attribute.count != 1 || H5Tget_class(attribute.type) != H5T_STRING) return {};
  if (H5Tis_variable_str(attribute.type) > 0) {
    const char* raw = nullptr;
    check(H5Aread(attribute.id, attribute.type, &raw), name);
    return hdf5::Mapping<std::string>::from_raw(raw);
  }
  std::string text(H5Tget_size(attribute.type), '\0');
  check(H5Aread(attribute.id, attribute.type, text.data()), name);
  return text.erase(text.find_last_not_of(std::string_view("\0 ", 2)) + 1);
}

Numbers number_attribute(hid_t object, const char* name) {
  if (!has_attribute(object, name)) return {};
  const OpenAttribute attribute(object, name);
  const H5T_class_t kind = H5Tget_class(attribute.type);
  if (attribute.count == 0 || (kind != H5T_INTEGER && kind != H5T_FLOAT)) return {};
  Numbers numbers{std::vector<long double>(attribute.count), kind == H5T_FLOAT, H5Tget_size(attribute.type)};
  check(H5Aread(attribute.id, H5T_NATIVE_LDOUBLE, numbers.values.data()), name);
  return numbers;
}

}  // namespace plenum::dsm::files
