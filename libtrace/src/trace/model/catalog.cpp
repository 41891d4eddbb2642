#include "trace/model/catalog.hpp"

#include <algorithm>

namespace plenum::trace {

std::string_view name_of(ObjectType type) {
  static constexpr std::array<std::string_view, 11> names{"none",   "array", "variable", "mutex", "group",  "pool",
                                                          "region", "state", "site",     "call",  "counter"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view name_of(HomePolicy home) {
  static constexpr std::array<std::string_view, 6> names{"blocked", "cyclic", "first", "shares", "tiled", "window"};
  return names.at(static_cast<std::size_t>(home));
}

IndexBox box_of(const ObjectInfo& array, std::uint64_t offset, std::uint64_t span) {
  IndexBox box;
  box.dimensions = std::min(array.shape.size(), box.begin.size());
  if (span == 0 || array.element_bytes == 0) return box;
  std::uint64_t first = offset / array.element_bytes;
  std::uint64_t last = (offset + span - 1) / array.element_bytes;
  for (std::size_t d = box.dimensions; d-- > 0;) {
    const std::uint64_t extent = std::max<std::uint64_t>(array.shape[d], 1);
    box.begin[d] = std::min(first % extent, last % extent);
    box.end[d] = std::max(first % extent, last % extent) + 1;
    first /= extent;
    last /= extent;
  }
  return box;
}

std::uint32_t Catalog::intern(const ObjectInfo& object) {
  if (object.type == ObjectType::none) return no_object;
  std::string key{static_cast<char>(object.type), object.id == 0 ? 'p' : 'i'};
  if (object.type == ObjectType::counter) key += object.group + ' ';
  key += object.id == 0 ? object.path : std::to_string(object.id);
  const auto [entry, added] = index_.try_emplace(std::move(key), static_cast<std::uint32_t>(objects_.size()));
  if (added) {
    objects_.push_back(object);
    return entry->second;
  }
  const auto fullness = [](const ObjectInfo& o) {
    return o.path.size() + o.group.size() + o.shape.size() + o.members.size() + (o.home == HomePolicy::window ? 1 : 0);
  };
  if (ObjectInfo& known = objects_[entry->second]; fullness(object) > fullness(known)) known = object;
  return entry->second;
}

}  // namespace plenum::trace
