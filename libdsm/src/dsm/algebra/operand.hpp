#pragma once

#include "dsm/rank/objects/array_client.hpp"

#include <plenum/detail/algebra.hpp>

namespace plenum::dsm::algebra {

/// A patch that a call works on. The boxes that its functions take and give count from the patch's corner.
class Operand {
 public:
  explicit Operand(const detail::algebra::Operand& given)
      : array(static_cast<ArrayClient&>(*given.array)),
        box(given.box),
        is_reversed(given.is_reversed),
        may_view_(!array.may_refuse_views()) {}

  const detail::Type& type() const { return array.type; }
  Bounds all() const { return {.end = extents}; }
  Bounds in_array(const Bounds& part) const { return translated(part, {}, box.begin); }
  bool is(const Operand& other) const {
    return &array == &other.array && box.begin == other.box.begin && box.end == other.box.end;
  }
  /// So small that a wait for an answer costs more than the transfer.
  bool is_small() const { return volume(box) * type().size <= std::size_t{128} << 10; }

  /// What it has of a box of the array, such as a share.
  Bounds part_in(const Bounds& of_array) const { return translated(intersection(of_array, box), box.begin, {}); }
  /// Visits the parts of a box that fall to this member. They are at home in its domain, and the members' parts make up
  /// the box.
  void for_each_own(const Bounds& within, detail::FunctionRef<void(const Bounds&)> visit) const;
  /// Whether a view of a part that is not empty would be the domain's own memory, with no copy behind it.
  bool is_in_place(const Bounds& part) const;

  /// Such as "array 'a'", or "the patch from [1] up to [3] of array 'a'", in the terms of the caller's language.
  std::string name() const;
  /// That, and its shape.
  std::string description() const;
  std::string describe_point(Coordinates) const;

  ArrayClient& array;
  const Bounds box;
  const Coordinates extents = extents_of(box);
  const bool is_reversed;

 private:
  bool may_view_;  // asked before the call opens any of its own
};

inline Bounds transposed(const Bounds& box) { return {{box.begin[1], box.begin[0]}, {box.end[1], box.end[0], 1, 1}}; }

}  // namespace plenum::dsm::algebra
