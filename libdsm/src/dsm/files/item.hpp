#pragma once

#include "dsm/array/boxes.hpp"
#include "dsm/array/descriptor.hpp"

#include <plenum/dsm/files.hpp>

#include <optional>
#include <string>
#include <vector>

namespace plenum::dsm::files {

/// One of a call's datasets. Exactly one of the two pointers is set.
struct Item {
  std::string name;
  detail::ArrayCore* array;
  detail::VariableCore* variable;
  const Descriptor* object;
  Bounds box{};  ///< of the array; one element, for a variable
  std::optional<std::vector<std::size_t>> corner{};
  std::vector<detail::Attribute> attributes{};

  const detail::Type& type() const { return object->spec.type; }
  std::size_t dimensions() const { return array != nullptr ? array->dimensions : 0; }
  bool is_patch() const { return array != nullptr && (box.begin != Coordinates{} || box.end != array->shape); }
};

std::vector<Item> items_of(const std::vector<Dataset>&);

/// Such as "array 'grid'", or "the patch from [1] up to [3] of array 'grid'".
std::string describe_object(const Item&);
/// Such as "[3, 0, 0]".
std::string describe_corner(const Item&);
/// All that the members must agree on.
std::string describe_request(const Item&);

/// Throws UsageError if its patch is out of bounds.
void check_patch(const Item&);

}  // namespace plenum::dsm::files
