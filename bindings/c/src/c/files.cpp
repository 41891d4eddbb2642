#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "c/patches.hpp"

#include <plenum/dsm/checkpoint.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace plenum::c {
namespace {

Group group_from(plenum_group group) {
  return detail::Access::make<Group>(share<detail::GroupCore>(group.id, Kind::group));
}

detail::Attribute attribute_from(const plenum_attribute& given) {
  const std::string name = need(given.name, "an attribute's name");
  if (given.text != nullptr && given.number == nullptr) return {name, std::nullopt, given.text};
  if (given.text != nullptr || given.number == nullptr || given.type > PLENUM_BOOL)
    refuse(fmt::format("the attribute '{}' needs either a text or a number", name));
  const detail::Type type = type_from(given.type);
  return {name, type, {static_cast<const char*>(given.number), type.size}};
}

Dataset dataset_from(const plenum_part& given) {
  const auto core = std::make_shared<detail::DatasetCore>();
  core->name = need(given.name, "a dataset's name");
  if ((given.patch.array.id == 0) == (given.variable.id == 0))
    refuse(fmt::format("dataset '{}' needs either an array or a variable; leave the other handle zero", given.name));
  if (given.patch.array.id != 0) {
    core->object = share<detail::ArrayCore>(given.patch.array.id, Kind::array);
    core->box = operand_from(given.patch).box;
  } else {
    core->object = share<detail::VariableCore>(given.variable.id, Kind::variable);
  }
  const std::size_t indices = count_from(given.at_count, given.at, "at");
  if (given.at != nullptr) core->corner.emplace(given.at, given.at + indices);
  for (const auto& each :
       std::span(given.attributes, count_from(given.attribute_count, given.attributes, "attributes")))
    core->attributes.push_back(attribute_from(each));
  return detail::Access::make<Dataset>(core);
}

Dataset dataset_from(const plenum_dataset& given) {
  return dataset_from(plenum_part{given.name, plenum_whole(given.array), given.variable, nullptr, 0, nullptr, 0});
}

template <class Given>
std::vector<Dataset> datasets_from(const Given* datasets, int count) {
  std::vector<Dataset> result;
  for (const Given& given : std::span(datasets, count_from(count, datasets, "datasets")))
    result.push_back(dataset_from(given));
  return result;
}

Existing existing_from(int existing) {
  return static_cast<Existing>(choice_from(existing, PLENUM_EXISTING_KEEP, PLENUM_EXISTING_REPLACE,
                                           "PLENUM_EXISTING_KEEP or PLENUM_EXISTING_REPLACE"));
}

template <class Given>
void create_checkpoint(plenum_group world, const Given* state, int count, plenum_checkpoint* checkpoint,
                       int* restored) {
  plenum_checkpoint& handle = cleared(checkpoint);
  const auto made = std::make_shared<Checkpoint>(group_from(world), datasets_from(state, count));
  handle.id = add_to(world, Kind::checkpoint, made);
  if (restored != nullptr) *restored = made->restored() ? 1 : 0;
}

void give_shape(plenum_group group, const char* file, const char* dataset, int room, int* dimensions, int64_t* shape) {
  const auto extents = saved_shape(group_from(group), need(file, "file"), need(dataset, "dataset"));
  if (std::ssize(extents) > room) {
    refuse(fmt::format("dataset '{}' has {} dimensions, but there is room for {}; give plenum_saved_extents more",
                       dataset, extents.size(), room));
  }
  *need(dimensions, "dimensions") = static_cast<int>(extents.size());
  std::ranges::copy(extents, need(shape, "shape"));
}

}  // namespace
}  // namespace plenum::c

using namespace plenum::c;

int plenum_save(plenum_group group, const char* file, const plenum_dataset* datasets, int count) {
  return guarded(__func__,
                 [&] { plenum::save(group_from(group), need(file, "file"), datasets_from(datasets, count)); });
}

int plenum_save_with(plenum_group group, const char* file, const plenum_dataset* datasets, int count, int existing) {
  return guarded(__func__, [&] {
    plenum::save(group_from(group), need(file, "file"), datasets_from(datasets, count), existing_from(existing));
  });
}

int plenum_save_parts(plenum_group group, const char* file, const plenum_part* parts, int count, int existing) {
  return guarded(__func__, [&] {
    plenum::save(group_from(group), need(file, "file"), datasets_from(parts, count), existing_from(existing));
  });
}

int plenum_load(plenum_group group, const char* file, const plenum_dataset* datasets, int count) {
  return guarded(__func__,
                 [&] { plenum::load(group_from(group), need(file, "file"), datasets_from(datasets, count)); });
}

int plenum_load_parts(plenum_group group, const char* file, const plenum_part* parts, int count) {
  return guarded(__func__, [&] { plenum::load(group_from(group), need(file, "file"), datasets_from(parts, count)); });
}

int plenum_checkpoint_create(plenum_group world, const plenum_dataset* state, int count, plenum_checkpoint* checkpoint,
                             int* restored) {
  return guarded(__func__, [&] { create_checkpoint(world, state, count, checkpoint, restored); });
}

int plenum_checkpoint_create_f(plenum_group world, const plenum_part* state, int count, plenum_checkpoint* checkpoint,
                               int* restored) {
  return guarded("plenum_checkpoint_create", [&] { create_checkpoint(world, state, count, checkpoint, restored); });
}

int plenum_checkpoint_offer(plenum_checkpoint checkpoint) {
  return guarded(__func__, [&] { object_at<plenum::Checkpoint>(checkpoint.id, Kind::checkpoint).offer(); });
}

int plenum_checkpoint_free(plenum_checkpoint* checkpoint) {
  return free_handle(__func__, checkpoint, Kind::checkpoint);
}

int plenum_saved_shape(plenum_group group, const char* file, const char* dataset, int* dimensions, int64_t shape[4]) {
  return guarded(__func__, [&] { give_shape(group, file, dataset, 4, dimensions, shape); });
}

int plenum_saved_extents(plenum_group group, const char* file, const char* dataset, int room, int* dimensions,
                         int64_t* shape) {
  return guarded(__func__, [&] { give_shape(group, file, dataset, room, dimensions, shape); });
}
