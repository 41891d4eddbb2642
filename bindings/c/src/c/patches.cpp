#include "c/patches.hpp"

#include "c/arguments.hpp"
#include "c/handles.hpp"

#include <algorithm>

namespace plenum::c {
namespace {

constexpr int lacks_corner = -1;

}  // namespace

detail::algebra::Operand operand_from(const plenum_patch& patch, std::optional<plenum_type> type) {
  const Entry& entry = handles.at(patch.array.id, Kind::array);
  if (type) check_type(*type, entry.type, "the array");
  if (patch.is_box == lacks_corner) refuse_null("a patch's begin or end");
  auto* array = static_cast<detail::ArrayCore*>(entry.object.get());
  detail::Bounds box{.end = array->shape};
  if (patch.is_box != 0) {
    std::copy_n(patch.begin, array->dimensions, box.begin.begin());
    std::copy_n(patch.end, array->dimensions, box.end.begin());
  }
  return {array, box, patch.is_reversed != 0};
}

}  // namespace plenum::c

plenum_patch plenum_whole(plenum_array array) { return {array, {}, {}, 0, 0}; }

plenum_patch plenum_patch_of(plenum_array array, const int64_t* begin, const int64_t* end) {
  using namespace plenum::c;
  plenum_patch patch = plenum_whole(array);
  patch.is_box = begin != nullptr && end != nullptr ? 1 : lacks_corner;
  const Entry* entry = handles.find(array.id, Kind::array);
  if (entry == nullptr || patch.is_box == lacks_corner) return patch;
  const std::size_t dimensions = static_cast<const plenum::detail::ArrayCore*>(entry->object.get())->dimensions;
  std::copy_n(begin, dimensions, patch.begin);
  std::copy_n(end, dimensions, patch.end);
  return patch;
}
