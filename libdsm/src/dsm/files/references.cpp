#include "dsm/files/references.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

namespace plenum::dsm::files {

using hdf5::check;
using hdf5::Id;

Address address_of(hid_t place, const char* name) {
  Address address = 0;
  check(H5Rcreate(&address, place, name, H5R_OBJECT, -1), name);
  return address;
}

void Referee::carry(hid_t type, hid_t space, detail::FunctionRef<void(void*)> read,
                    detail::FunctionRef<void(void*)> write) const {
  const std::size_t count = check(H5Sget_simple_extent_npoints(space), "a shape"), size = H5Tget_size(type);
  if (count == 0) return;
  std::vector<std::byte> values(count * size);
  read(values.data());
  const auto free_contents = [&](void* buffer) {
#if H5_VERSION_GE(1, 12, 0)
    H5Treclaim(type, space, H5P_DEFAULT, buffer);
#else
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, buffer);
#endif
  };
  const std::unique_ptr<void, decltype(free_contents)> contents(values.data(), free_contents);
  redirect(type, values.data(), count, size);
  write(values.data());
}

void Referee::redirect(hid_t type, std::byte* first, std::size_t count, std::size_t stride) const {
  const char* what = "a type";
  if (H5Tdetect_class(type, H5T_REFERENCE) <= 0) return;
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_COMPOUND) {
    for (int i = 0; i < H5Tget_nmembers(type); ++i)
      redirect(Id(H5Tget_member_type(type, i), what), first + H5Tget_member_offset(type, i), count, stride);
    return;
  }
  if (kind == H5T_REFERENCE) {
    for (std::size_t i = 0; i < count; ++i) redirect_one(type, first + i * stride);
    return;
  }
  const Id element(H5Tget_super(type), what);
  const std::size_t size = H5Tget_size(element);
  for (std::size_t i = 0; i < count; ++i) {
    hvl_t list{H5Tget_size(type) / size, first + i * stride};
    if (kind == H5T_VLEN) std::memcpy(&list, first + i * stride, sizeof list);
    redirect(element, static_cast<std::byte*>(list.p), list.len, size);
  }
}

/// A reference to an object that is gone becomes null.
void Referee::redirect_one(hid_t type, std::byte* reference) const {
  const char* what = "a reference";
  const bool is_region = H5Tequal(type, H5T_STD_REF_DSETREG) > 0;
  if (!is_region && H5Tequal(type, H5T_STD_REF_OBJ) <= 0) {
    throw base::Corrupt("it has references of the kind that HDF5 1.12 added");
  }
  alignas(Address) std::array<std::byte, sizeof(hdset_reg_ref_t)> old{}, fresh{};
  const std::size_t size = is_region ? sizeof(hdset_reg_ref_t) : sizeof(Address);
  std::copy_n(reference, size, old.begin());
  Address address = 0;
  Id region;
  if (!is_region) {
    std::memcpy(&address, reference, size);
  } else if (old != fresh) {
    if (const hid_t target = H5Rdereference2(from_, H5P_DEFAULT, H5R_DATASET_REGION, old.data()); target >= 0) {
      address = address_of(Id(target, what), ".");
      region = Id(H5Rget_region(from_, H5R_DATASET_REGION, old.data()), what);
    }
  }
  if (const auto path = paths_.find(address); path != paths_.end()) {
    check(H5Rcreate(fresh.data(), to_, path->second.c_str(), is_region ? H5R_DATASET_REGION : H5R_OBJECT, region),
          what);
  }
  std::copy_n(fresh.begin(), size, reference);
}

}  // namespace plenum::dsm::files
