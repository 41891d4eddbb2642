#include "dsm/files/item.hpp"

#include "dsm/array/numbers.hpp"
#include "dsm/rank/objects/object_client.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::dsm::files {

std::vector<Item> items_of(const std::vector<Dataset>& datasets) {
  std::vector<Item> items;
  for (const Dataset& dataset : datasets) {
    const detail::DatasetCore& core = detail::Access::core(dataset);
    if (const auto* array = std::get_if<0>(&core.object)) {
      items.push_back({core.name, array->get(), nullptr, &dynamic_cast<ObjectClient&>(**array).descriptor(),
                       core.box.value_or(Bounds{.end = (*array)->shape})});
    } else {
      detail::VariableCore* variable = std::get<1>(core.object).get();
      items.push_back({core.name, nullptr, variable, &dynamic_cast<ObjectClient&>(*variable).descriptor()});
    }
    items.back().corner = core.corner;
    items.back().attributes = core.attributes;
  }
  return items;
}

std::string describe_object(const Item& item) {
  if (!item.is_patch()) return describe(*item.object);
  return fmt::format("the patch from {} up to {} of {}", describe(item.box.begin, item.dimensions()),
                     describe(item.box.end, item.dimensions()), describe(*item.object));
}

std::string describe_corner(const Item& item) {
  return fmt::format("{}", std::vector<std::int64_t>(item.corner->begin(), item.corner->end()));
}

std::string describe_request(const Item& item) {
  std::string text = fmt::format("'{}'{} as {} #{}", item.name, item.corner ? " at " + describe_corner(item) : "",
                                 describe_object(item), item.object->id);
  for (const detail::Attribute& attribute : item.attributes) {
    text += fmt::format(" with {} = {}", attribute.name,
                        attribute.type ? describe_number(*attribute.type, attribute.value.data())
                                       : fmt::format("'{}'", attribute.value));
  }
  return text;
}

void check_patch(const Item& item) {
  if (item.array == nullptr || is_in_bounds(item.box, item.array->shape)) return;
  throw UsageError(fmt::format("{} is out of bounds for its shape {}, or ends before it begins", describe_object(item),
                               describe(item.array->shape, item.dimensions())));
}

}  // namespace plenum::dsm::files
