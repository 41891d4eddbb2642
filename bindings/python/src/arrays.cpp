#include "arrays.hpp"

#include "dsm/port/view_memory.hpp"

#include <algorithm>

namespace plenum::python {
namespace {

using detail::ArrayCore;
using Edges = std::vector<std::pair<std::size_t, std::size_t>>;

detail::Bounds bounds_from(const Edges& edges) {
  detail::Bounds box;
  for (std::size_t d = 0; d < edges.size(); ++d) std::tie(box.begin.at(d), box.end.at(d)) = edges[d];
  return box;
}

Edges edges_of(const ArrayCore& array, const detail::Bounds& box) {
  Edges edges;
  for (std::size_t d = 0; d < array.dimensions; ++d) edges.emplace_back(box.begin[d], box.end[d]);
  return edges;
}

/// From the first element of a box to the end of its last.
std::size_t reach_of(const detail::Bounds& box, const detail::Coordinates& strides) {
  std::size_t last = 0;
  for (std::size_t d = 0; d < strides.size(); ++d) {
    if (box.end[d] == box.begin[d]) return 0;
    last += (box.end[d] - box.begin[d] - 1) * strides[d];
  }
  return last + 1;
}

/// The values, or a copy of them in `spare` if a write could change them as it goes.
const std::byte* settled(const Rank& rank, std::span<const std::byte> values, std::vector<std::byte>& spare) {
  if (std::ranges::none_of(rank.views, [&](const View* view) { return view->overlaps(values); })) return values.data();
  spare.assign(values.begin(), values.end());
  return spare.data();
}

void get_box(const ArrayHandle& array, const Edges& edges, py::handle out) {
  const Borrowed room(out, PyBUF_WRITABLE);
  array([&](ArrayCore& core) { core.get(bounds_from(edges), room.data(), room.size() / core.type.size); });
}

std::span<const std::size_t> numbers_in(const Borrowed& indices) {
  return {reinterpret_cast<const std::size_t*>(indices.data()), indices.size() / sizeof(std::size_t)};
}

void gather(const ArrayHandle& array, py::handle where, py::handle out) {
  const Borrowed indices(where), room(out, PyBUF_WRITABLE);
  array([&](ArrayCore& core) {
    const auto numbers = numbers_in(indices);
    core.gather(numbers.data(), numbers.size() / core.dimensions, room.data(), room.size() / core.type.size);
  });
}

void scatter(const ArrayHandle& array, py::handle where, py::handle given, int action) {
  const Borrowed indices(where), values(given);
  array([&](ArrayCore& core) {
    const auto numbers = numbers_in(indices);
    core.scatter(numbers.data(), numbers.size() / core.dimensions, values.data(), values.size() / core.type.size,
                 static_cast<detail::Action>(action));
  });
}

/// Replaces `value` with the old one.
void fetch_add(const ArrayHandle& array, const Edges& element, py::handle value) {
  const Borrowed operand(value, PyBUF_WRITABLE);
  array([&](ArrayCore& core) { core.fetch_add(bounds_from(element).begin, operand.data(), operand.data()); });
}

bool compare_exchange(const ArrayHandle& array, const Edges& element, py::handle expected, py::handle desired) {
  const Borrowed seen(expected, PyBUF_WRITABLE), next(desired);
  return array(
      [&](ArrayCore& core) { return core.compare_exchange(bounds_from(element).begin, seen.data(), next.data()); });
}

}  // namespace

void put_box(const ArrayHandle& array, const detail::Bounds& box, std::span<const std::byte> values,
             detail::Action action) {
  std::vector<std::byte> spare;
  const std::byte* data = settled(*array.rank, values, spare);
  array([&](ArrayCore& core) { core.put(box, data, values.size() / core.type.size, action); });
}

View::View(const ArrayHandle& array, const detail::Bounds& box, detail::ViewMode mode) : rank_(array.rank) {
  const bool writes = mode != detail::ViewMode::read;
  const std::shared_ptr<Backing> backing(new Backing{array.core, nullptr}, [](Backing* unused) {
    const py::gil_scoped_release may_wait;
    delete unused;
  });
  array([&](ArrayCore& core) {
    open_ = core.view(box, mode);
    strides_ = open_->strides;
    memory_ = {open_->data, reach_of(box, strides_) * core.type.size, writes, backing};
    backing->keeper = dsm::keeper_of(*open_);
  });
  rank_->views.insert(this);
}

bool View::overlaps(std::span<const std::byte> other) const {
  const auto* first = static_cast<const std::byte*>(memory_.data);
  return std::less()(other.data(), first + memory_.size) && std::less()(first, other.data() + other.size());
}

void View::close() {
  rank_->views.erase(this);
  const Memory memory = std::exchange(memory_, {});
  std::unique_ptr<detail::OpenView> closing = std::move(open_);
  const py::gil_scoped_release may_wait;
  closing.reset();
}

void define_arrays(py::module_& module) {
  py::class_<View>(module, "View")
      .def("memory", [](const View& view) { return view.memory(); })
      .def("strides", &View::strides)
      .def("close", &View::close);

  py::class_<ArrayHandle>(module, "Array")
      .def("whole", [](const ArrayHandle& array) { return edges_of(*array.core, {.end = array->shape}); })
      .def("local_box", [](const ArrayHandle& array) { return edges_of(*array.core, array->local_box()); })
      .def("box_of", [](const ArrayHandle& array, int rank) { return edges_of(*array.core, array->box_of(rank)); })
      .def("get", &get_box)
      .def("put",
           [](const ArrayHandle& array, const Edges& edges, py::handle values, int action) {
             put_box(array, bounds_from(edges), Borrowed(values).bytes(), static_cast<detail::Action>(action));
           })
      .def("gather", &gather)
      .def("scatter", &scatter)
      .def("fetch_add", &fetch_add)
      .def("compare_exchange", &compare_exchange)
      .def("prefetch", [](const ArrayHandle& array,
                          const Edges& edges) { array([&](ArrayCore& core) { core.prefetch(bounds_from(edges)); }); })
      .def("has_views", [](const ArrayHandle& array) { return !array.rank->views.empty(); })
      .def("view", [](const ArrayHandle& array, const Edges& edges, int mode) {
        return std::make_unique<View>(array, bounds_from(edges), static_cast<detail::ViewMode>(mode));
      });
}

}  // namespace plenum::python
