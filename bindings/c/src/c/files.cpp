#include "c/arguments.hpp"
#include "c/handles.hpp"

#include <plenum/dsm/checkpoint.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace plenum::c {
namespace {

Group group_from(plenum_group group) {
  return detail::Access::make<Group>(share<detail::GroupCore>(group.id, Kind::group));
}

std::vector<Dataset> datasets_from(const plenum_dataset* datasets, int count) {
  std::vector<Dataset> result;
  for (const plenum_dataset& given : std::span(datasets, count_from(count, datasets, "datasets"))) {
    const auto core = std::make_shared<detail::DatasetCore>();
    core->name = need(given.name, "a dataset's name");
    if ((given.array.id == 0) == (given.variable.id == 0)) {
      refuse(fmt::format("dataset '{}' needs either an array or a variable; leave the other handle zero", given.name));
    }
    if (given.array.id != 0) {
      core->object = share<detail::ArrayCore>(given.array.id, Kind::array);
    } else {
      core->object = share<detail::VariableCore>(given.variable.id, Kind::variable);
    }
    result.push_back(detail::Access::make<Dataset>(core));
  }
  return result;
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
    const int choice = choice_from(existing, PLENUM_EXISTING_KEEP, PLENUM_EXISTING_REPLACE,
                                   "PLENUM_EXISTING_KEEP or PLENUM_EXISTING_REPLACE");
    plenum::save(group_from(group), need(file, "file"), datasets_from(datasets, count),
                 static_cast<plenum::Existing>(choice));
  });
}

int plenum_load(plenum_group group, const char* file, const plenum_dataset* datasets, int count) {
  return guarded(__func__,
                 [&] { plenum::load(group_from(group), need(file, "file"), datasets_from(datasets, count)); });
}

int plenum_checkpoint_create(plenum_group world, const plenum_dataset* state, int count, plenum_checkpoint* checkpoint,
                             int* restored) {
  return guarded(__func__, [&] {
    plenum_checkpoint& handle = cleared(checkpoint);
    const auto made = std::make_shared<plenum::Checkpoint>(group_from(world), datasets_from(state, count));
    handle.id = add_to(world, Kind::checkpoint, made);
    if (restored != nullptr) *restored = made->restored() ? 1 : 0;
  });
}

int plenum_checkpoint_offer(plenum_checkpoint checkpoint) {
  return guarded(__func__, [&] { object_at<plenum::Checkpoint>(checkpoint.id, Kind::checkpoint).offer(); });
}

int plenum_checkpoint_free(plenum_checkpoint* checkpoint) {
  return free_handle(__func__, checkpoint, Kind::checkpoint);
}

int plenum_saved_shape(plenum_group group, const char* file, const char* dataset, int* dimensions, int64_t shape[4]) {
  return guarded(__func__, [&] {
    const auto extents = plenum::saved_shape(group_from(group), need(file, "file"), need(dataset, "dataset"));
    if (extents.size() > 4)
      refuse(fmt::format("dataset '{}' has {} dimensions, and an array at most 4", dataset, extents.size()));
    *need(dimensions, "dimensions") = static_cast<int>(extents.size());
    std::ranges::copy(extents, need(shape, "shape"));
  });
}
