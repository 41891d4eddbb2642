#pragma once

#include "dsm/array/geometry.hpp"
#include "dsm/array/shares.hpp"
#include "dsm/service/journal.hpp"

#include <optional>

namespace plenum::dsm::store {

StoredObject stored_form(const Descriptor&);
detail::Type type_of(const StoredObject&);
/// Whether they agree on all but the name and the value.
bool is_alike(const StoredObject&, const StoredObject&);
/// Such as "an array of double with shape [3, 4]".
std::string describe(const StoredObject&);

/// Translates between an array's offsets, which depend on its layout and its group, and row-major positions.
class Positions {
 public:
  using Visit = detail::FunctionRef<void(const WriteOp&, const std::byte* values)>;

  explicit Positions(Descriptor array);

  const Descriptor& array() const { return array_; }
  std::uint64_t home_bytes(int domain) const { return geometry_.home_bytes(domain); }

  /// Visits the runs of some ops, with positions for offsets.
  void for_each_run(Bytes ops, Visit) const;
  /// The reverse, for one run, into a log of held writes.
  void append_to_log(Buffer& log, const WriteOp& run, const std::byte* values) const;

 private:
  /// How many elements from this one are neighbours in both orders.
  std::uint64_t rest_of_row(const Coordinates& index) const;

  const Descriptor array_;
  const Geometry geometry_;
  std::optional<Shares> shares_;
};

}  // namespace plenum::dsm::store
