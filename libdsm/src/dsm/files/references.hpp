#pragma once

#include "base/hdf5.hpp"

#include <plenum/detail/core.hpp>

#include <map>
#include <string>

namespace plenum::dsm::files {

/// Tells the objects of one file apart. It is also what a reference to one holds.
using Address = hobj_ref_t;
using Paths = std::map<Address, std::string>;

Address address_of(hid_t place, const char* name);

/// Carries values from one file to another, and points the references in them at the objects' copies.
class Referee {
 public:
  /// `paths` says where the objects of `from` are in `to`.
  Referee(hid_t from, hid_t to, const Paths& paths) : from_(from), to_(to), paths_(paths) {}

  void carry(hid_t type, hid_t space, detail::FunctionRef<void(void*)> read,
             detail::FunctionRef<void(void*)> write) const;

 private:
  void redirect(hid_t type, std::byte* first, std::size_t count, std::size_t stride) const;
  void redirect_one(hid_t type, std::byte* reference) const;

  hid_t from_, to_;
  const Paths& paths_;
};

}  // namespace plenum::dsm::files
