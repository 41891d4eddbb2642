#include "dsm/files/crew.hpp"
#include "dsm/files/format.hpp"
#include "dsm/files/tiles.hpp"

#include <plenum/error.hpp>

namespace plenum {
namespace dsm::files {
namespace {

/// What rank 0 tells the others of the draft.
struct Plan {
  std::string path;
  FileIdentity identity;
  std::vector<std::uint64_t> offsets;

  auto fields() { return std::tie(path, identity, offsets); }
};

/// Starts the draft, with everything in it but the arrays' elements.
Plan start_draft(std::optional<Draft>& draft, const std::string& file, const std::vector<Item>& items) {
  std::vector<Slot> slots;
  std::vector<std::vector<std::byte>> values(items.size());
  for (const Item& item : items) {
    std::vector<hsize_t> shape;
    if (item.array != nullptr) {
      shape.assign(item.array->shape.begin(), item.array->shape.begin() + item.array->dimensions);
    } else {
      const Bytes value = item.variable->load();
      values[slots.size()].assign(value.begin(), value.end());
      if (item.type().scalar == detail::Scalar::serialised) shape = {value.size()};
    }
    slots.push_back({item.name, item.type(), shape});
  }
  const Skeleton skeleton(slots);
  draft.emplace(file, skeleton.file_bytes());
  skeleton.copy_to(*draft);
  for (std::size_t i = 0; i < items.size(); ++i) draft->write(skeleton.offsets()[i], values[i]);
  return {draft->path(), FileIdentity::of(draft->path()), skeleton.offsets()};
}

void write_rows(const Draft& draft, std::uint64_t offset, detail::ArrayCore& array, Range rows) {
  const std::size_t size = array.type.size;
  for_each_tile(array.shape, rows, {1, 1, 1, 1}, tile_bytes / size, [&](const Bounds& box) {
    const auto view = array.view(box, detail::ViewMode::read);
    draft.write(offset + offset_in(array.shape, box.begin) * size,
                {static_cast<const std::byte*>(view->data), volume(box) * size});
  });
}

}  // namespace
}  // namespace dsm::files

void save(const Group& group, const std::string& file, const std::vector<Dataset>& datasets) {
  using namespace dsm::files;
  const std::vector<Item> items = items_of(datasets);
  Crew crew(group, "save", file, items);
  std::optional<Draft> draft;
  Plan plan;
  crew.together([&] {
    if (crew.leads()) plan = start_draft(draft, file, items);
  });
  crew.share(plan);
  // Not every network file system keeps two nodes' writes to one page apart.
  if (!crew.leads() && crew.is_beside_leader() && FileIdentity::of(plan.path) == plan.identity)
    draft.emplace(plan.path);
  const bool writes = draft && draft->is_open();
  crew.enrol(writes);
  crew.together([&] {
    for (std::size_t i = 0; i < items.size(); ++i) {
      detail::ArrayCore* array = items[i].array;
      if (array == nullptr) continue;
      for (const Range rows : crew.shares(array->shape[0])) write_rows(*draft, plan.offsets[i], *array, rows);
    }
    if (writes) draft->sync();
  });
  crew.together([&] {
    if (crew.leads()) draft->commit();
    draft.reset();
  });
}

}  // namespace plenum
