#include "c/arguments.hpp"
#include "c/runtime.hpp"

#include <algorithm>
#include <cstring>

namespace plenum::c {
namespace {

using detail::Action;
using detail::ArrayCore;

ArrayCore& array_of(plenum_array array, plenum_type type) {
  const Entry& entry = handles.at(array.id, Kind::array);
  check_type(type, entry.type, "the array");
  return *static_cast<ArrayCore*>(entry.object.get());
}

detail::Coordinates point_from(std::size_t dimensions, const std::int64_t* numbers, const char* name,
                               std::size_t padding = 0) {
  need(numbers, name);
  const auto at = [&](std::size_t d) { return d < dimensions ? static_cast<std::size_t>(numbers[d]) : padding; };
  return {at(0), at(1), at(2), at(3)};
}

detail::Bounds box_from(const ArrayCore& core, const std::int64_t* begin, const std::int64_t* end) {
  return {point_from(core.dimensions, begin, "begin"), point_from(core.dimensions, end, "end", 1)};
}

const std::size_t* indices_from(const std::int64_t* indices, std::int64_t count) {
  count_from(count, indices, "indices");
  return reinterpret_cast<const std::size_t*>(indices);
}

template <std::size_t bytes>
using Size = std::integral_constant<std::size_t, bytes>;

/// An element that might be loaded or stored in place, as Array::get and Array::put do it.
struct Element {
  /// If an argument is wrong, there is no core, and the slow path says why.
  Element(plenum_array array, const std::int64_t* index, plenum_type type, const void* value) {
    const Entry* entry = handles.find(array.id, Kind::array);
    if (entry == nullptr || entry->type != type || index == nullptr || value == nullptr) return;
    const auto* found = static_cast<const ArrayCore*>(entry->object.get());
#pragma GCC unroll 4
    for (std::size_t d = 0; d < 4; ++d) {
      if (d > 0 && d == found->dimensions) break;
      const std::size_t within = index[d] - found->near.corner[d];
      if (within >= found->near.extents[d]) return;
      offset = offset * found->near.extents[d] + within;
    }
    offset += found->near.first;
    core = found;
  }

  /// Nothing lands in `value` unless it counts, since the index may lie there.
  template <std::size_t size>
  bool load(void* value) const {
    std::array<std::byte, size> hit;
    if (!core->fast.try_load<size>(offset, hit.data())) return false;
    std::memcpy(value, hit.data(), size);
    return true;
  }

  template <std::size_t size>
  bool store(const void* value) const {
    return core->fast.try_store<size>(offset, value);
  }

  /// Returns access(size) for the sizes of numbers, as constants: then no access calls a function.
  template <class F>
  bool with_size(F access) const {
    const std::size_t size = core->type.size;
    const auto as = [&](auto constant) { return size == constant && access(constant); };
    return as(Size<8>()) || as(Size<4>()) || as(Size<16>()) || as(Size<2>()) || as(Size<1>());
  }

  const ArrayCore* core = nullptr;
  std::size_t offset = 0;
};

[[gnu::noinline]] int get_slowly(plenum_array array, const std::int64_t* index, plenum_type type, void* value) {
  return guarded("plenum_get", [&] {
    ArrayCore& core = array_of(array, type);
    core.get(point_from(core.dimensions, index, "index"), need(value, "value"));
  });
}

void write_element(plenum_array array, const std::int64_t* index, plenum_type type, const void* value, Action action) {
  ArrayCore& core = array_of(array, type);
  core.put(point_from(core.dimensions, index, "index"), need(value, "value"), action);
}

[[gnu::noinline]] int put_slowly(plenum_array array, const std::int64_t* index, plenum_type type, const void* value) {
  return guarded("plenum_put", [&] { write_element(array, index, type, value, Action::put); });
}

void write_box(plenum_array array, const std::int64_t* begin, const std::int64_t* end, plenum_type type,
               const void* values, std::int64_t count, Action action, const void* alpha = nullptr) {
  ArrayCore& core = array_of(array, type);
  core.put(box_from(core, begin, end), values, count_from(count, values, "values"), action, alpha);
}

/// The buffer of an empty box may be null.
template <class Buffer>
Buffer* buffer_for(const detail::Bounds& box, Buffer* values) {
  return std::ranges::equal(box.begin, box.end, std::less()) ? need(values, "values") : values;
}

void write_strided(plenum_array array, const std::int64_t* begin, const std::int64_t* end, plenum_type type,
                   const void* values, const std::int64_t* strides, Action action, const void* alpha = nullptr) {
  ArrayCore& core = array_of(array, type);
  const detail::Bounds box = box_from(core, begin, end);
  core.put(box, buffer_for(box, values), point_from(core.dimensions, strides, "strides"), action, alpha);
}

void give_box(const ArrayCore& core, const detail::Bounds& box, std::int64_t* begin, std::int64_t* end) {
  std::copy_n(box.begin.begin(), core.dimensions, need(begin, "begin"));
  std::copy_n(box.end.begin(), core.dimensions, need(end, "end"));
}

void create_array(plenum_group group, const char* name, plenum_type type, int dimensions, const std::int64_t* shape,
                  const plenum_layout* layout, const plenum_cuts* cuts, bool is_reversed, plenum_array* array) {
  plenum_array& handle = cleared(array);
  const plenum_layout chosen = layout != nullptr ? *layout : plenum_layout{};
  detail::ArraySpec spec{
      .type = type_from(type), .dimensions = dimensions_from(dimensions), .is_reversed = is_reversed};
  spec.shape = point_from(spec.dimensions, shape, "shape", 1);
  spec.block = point_from(spec.dimensions, chosen.block, "block", 1);
  if (chosen.home != PLENUM_HOME_BLOCKED) {
    spec.home = static_cast<Home>(
        1 + choice_from(chosen.home, PLENUM_HOME_CYCLIC, PLENUM_HOME_TILED, "a home, such as PLENUM_HOME_CYCLIC"));
  }
  for (const plenum_cuts& along : std::span(cuts, cuts == nullptr ? 0 : spec.dimensions))
    spec.cuts.emplace_back(along.edges, along.edges + count_from(along.count, along.edges, "edges"));
  if (std::ranges::all_of(spec.cuts, &std::vector<std::size_t>::empty)) spec.cuts.clear();
  handle.id = add_to(group, Kind::array, core_of(group).array(need(name, "name"), spec), type);
}

void write_scattered(plenum_array array, const std::int64_t* indices, plenum_type type, const void* values,
                     std::int64_t count, Action action) {
  const std::size_t size = count_from(count, values, "values");
  array_of(array, type).scatter(indices_from(indices, count), size, values, size, action);
}

}  // namespace
}  // namespace plenum::c

using namespace plenum;
using namespace plenum::c;

int plenum_array_create(plenum_group group, const char* name, plenum_type type, int dimensions, const int64_t* shape,
                        const plenum_layout* layout, plenum_array* array) {
  return guarded(__func__, [&] { create_array(group, name, type, dimensions, shape, layout, nullptr, false, array); });
}

int plenum_array_create_cut(plenum_group group, const char* name, plenum_type type, int dimensions,
                            const int64_t* shape, const plenum_layout* layout, const plenum_cuts* cuts,
                            plenum_array* array) {
  return guarded(__func__,
                 [&] { create_array(group, name, type, dimensions, shape, layout, need(cuts, "cuts"), false, array); });
}

int plenum_array_create_f(plenum_group group, const char* name, plenum_type type, int dimensions, const int64_t* shape,
                          const plenum_layout* layout, const plenum_cuts* cuts, plenum_array* array) {
  return guarded("plenum_array_create",
                 [&] { create_array(group, name, type, dimensions, shape, layout, cuts, true, array); });
}

int plenum_local_box(plenum_array array, int64_t* begin, int64_t* end) {
  return guarded(__func__, [&] {
    const auto& core = object_at<ArrayCore>(array.id, Kind::array);
    give_box(core, core.local_box(), begin, end);
  });
}

int plenum_box_of(plenum_array array, int rank, int64_t* begin, int64_t* end) {
  return guarded(__func__, [&] {
    const auto& core = object_at<ArrayCore>(array.id, Kind::array);
    give_box(core, core.box_of(rank), begin, end);
  });
}

int plenum_array_inquire(plenum_array array, plenum_array_info* info) {
  return guarded(__func__, [&] {
    const plenum_type type = handles.at(array.id, Kind::array).type;
    const ArrayCore& core = array_of(array, type);
    const Range mine = core.local_range();
    *need(info, "info") = {
        type, static_cast<int>(core.dimensions), {}, static_cast<int64_t>(mine.begin), static_cast<int64_t>(mine.end)};
    std::ranges::copy(core.shape, info->shape);
  });
}

int plenum_array_free(plenum_array* array) { return free_handle(__func__, array, Kind::array); }

[[gnu::flatten]] int plenum_get(plenum_array array, const int64_t* index, plenum_type type, void* value) {
  const Element element(array, index, type, value);
  const bool hit = element.core != nullptr &&
                   element.with_size([&](auto size) { return element.load<decltype(size)::value>(value); });
  return hit ? PLENUM_OK : get_slowly(array, index, type, value);
}

[[gnu::flatten]] int plenum_put(plenum_array array, const int64_t* index, plenum_type type, const void* value) {
  const Element element(array, index, type, value);
  const bool hit = element.core != nullptr &&
                   element.with_size([&](auto size) { return element.store<decltype(size)::value>(value); });
  return hit ? PLENUM_OK : put_slowly(array, index, type, value);
}

int plenum_accumulate(plenum_array array, const int64_t* index, plenum_type type, const void* value, int op) {
  return guarded(__func__, [&] { write_element(array, index, type, value, action_from(op)); });
}

int plenum_fetch_add(plenum_array array, const int64_t* index, plenum_type type, const void* value, void* old) {
  return guarded(__func__, [&] {
    ArrayCore& core = array_of(array, type);
    number_from(type);
    core.fetch_add(point_from(core.dimensions, index, "index"), need(value, "value"), need(old, "old"));
  });
}

int plenum_compare_exchange(plenum_array array, const int64_t* index, plenum_type type, void* expected,
                            const void* desired, int* exchanged) {
  return guarded(__func__, [&] {
    ArrayCore& core = array_of(array, type);
    number_from(type);
    int& outcome = *need(exchanged, "exchanged");
    outcome = core.compare_exchange(point_from(core.dimensions, index, "index"), need(expected, "expected"),
                                    need(desired, "desired"));
  });
}

int plenum_get_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, void* values,
                   int64_t count) {
  return guarded(__func__, [&] {
    ArrayCore& core = array_of(array, type);
    core.get(box_from(core, begin, end), values, count_from(count, values, "values"));
  });
}

int plenum_put_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, const void* values,
                   int64_t count) {
  return guarded(__func__, [&] { write_box(array, begin, end, type, values, count, Action::put); });
}

int plenum_accumulate_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                          const void* values, int64_t count, int op) {
  return guarded(__func__, [&] { write_box(array, begin, end, type, values, count, action_from(op)); });
}

int plenum_add_box(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, const void* alpha,
                   const void* values, int64_t count) {
  return guarded(__func__,
                 [&] { write_box(array, begin, end, type, values, count, Action::sum, need(alpha, "alpha")); });
}

int plenum_get_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, void* values,
                       const int64_t* strides) {
  return guarded(__func__, [&] {
    ArrayCore& core = array_of(array, type);
    const detail::Bounds box = box_from(core, begin, end);
    core.get(box, buffer_for(box, values), point_from(core.dimensions, strides, "strides"));
  });
}

int plenum_put_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                       const void* values, const int64_t* strides) {
  return guarded(__func__, [&] { write_strided(array, begin, end, type, values, strides, Action::put); });
}

int plenum_accumulate_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                              const void* values, const int64_t* strides, int op) {
  return guarded(__func__, [&] { write_strided(array, begin, end, type, values, strides, action_from(op)); });
}

int plenum_add_strided(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type,
                       const void* alpha, const void* values, const int64_t* strides) {
  return guarded(__func__,
                 [&] { write_strided(array, begin, end, type, values, strides, Action::sum, need(alpha, "alpha")); });
}

int plenum_fill(plenum_array array, const int64_t* begin, const int64_t* end, plenum_type type, const void* value) {
  return guarded(__func__, [&] { write_box(array, begin, end, type, need(value, "value"), 1, Action::fill); });
}

int plenum_prefetch(plenum_array array, const int64_t* begin, const int64_t* end) {
  return guarded(__func__, [&] {
    auto& core = object_at<ArrayCore>(array.id, Kind::array);
    core.prefetch(box_from(core, begin, end));
  });
}

int plenum_gather(plenum_array array, const int64_t* indices, plenum_type type, void* values, int64_t count) {
  return guarded(__func__, [&] {
    const std::size_t size = count_from(count, values, "values");
    array_of(array, type).gather(indices_from(indices, count), size, values, size);
  });
}

int plenum_scatter(plenum_array array, const int64_t* indices, plenum_type type, const void* values, int64_t count) {
  return guarded(__func__, [&] { write_scattered(array, indices, type, values, count, Action::put); });
}

int plenum_scatter_accumulate(plenum_array array, const int64_t* indices, plenum_type type, const void* values,
                              int64_t count, int op) {
  return guarded(__func__, [&] { write_scattered(array, indices, type, values, count, action_from(op)); });
}

int plenum_view_open(plenum_array array, const int64_t* begin, const int64_t* end, int mode, plenum_type type,
                     void** data, int64_t* strides, plenum_view* view) {
  return guarded(__func__, [&] {
    plenum_view& handle = cleared(view);
    *need(data, "data") = nullptr;
    ArrayCore& core = array_of(array, type);
    const int use = choice_from(mode, PLENUM_READ, PLENUM_UPDATE, "PLENUM_READ, PLENUM_WRITE or PLENUM_UPDATE");
    const std::shared_ptr<detail::OpenView> open =
        core.view(box_from(core, begin, end), static_cast<detail::ViewMode>(use));
    const std::uint64_t runtime = handles.at(array.id, Kind::array).runtime;
    handle.id = handles.add(Kind::view, open, runtime);
    if (TaskEffects* task = Task::of_this_thread()) {
      task->opened(handle);
    } else if (mode != PLENUM_READ) {  // a thread that only reads may have nothing to do with the task
      runtime_at(runtime).door.visit([&](TaskEffects& theirs) { theirs.opened(handle); });
    }
    *data = open->data;
    if (strides != nullptr) std::copy_n(open->strides.begin(), core.dimensions, strides);
  });
}

int plenum_view_close(plenum_view* view) { return free_handle(__func__, view, Kind::view); }
