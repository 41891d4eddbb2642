// Groups, and the calls that take one: files and checkpoints.

#include "memory.hpp"
#include "module.hpp"

#include <plenum/dsm/checkpoint.hpp>

namespace plenum::python {
namespace {

using detail::GroupCore;
using detail::Type;
using Extents = std::vector<std::size_t>;

ArrayHandle make_array(const GroupHandle& group, const std::string& name, const Type& type, const Extents& shape,
                       const Extents& block, int home, std::vector<Extents> cuts) {
  detail::ArraySpec spec{.type = type, .dimensions = shape.size(), .home = Home(home), .cuts = std::move(cuts)};
  for (std::size_t d = 0; d < shape.size(); ++d) {
    spec.shape.at(d) = shape[d];
    spec.block.at(d) = block.at(d);
  }
  return group.derive([&](GroupCore& core) { return core.array(name, spec); });
}

std::vector<Dataset> datasets_from(const py::dict& objects) {
  std::vector<Dataset> datasets;
  for (const auto& [name, object] : objects) {
    const auto core = std::make_shared<detail::DatasetCore>();
    core->name = name.cast<std::string>();
    if (py::isinstance<ArrayHandle>(object)) {
      core->object = object.cast<const ArrayHandle&>().core;
    } else {
      core->object = object.cast<const VariableHandle&>().core;
    }
    datasets.push_back(detail::Access::make<Dataset>(core));
  }
  return datasets;
}

Group group_of(const GroupHandle& group) { return detail::Access::make<Group>(group.core); }

void define_files(py::module_& module) {
  module.def("save", [](const GroupHandle& group, const std::string& file, const py::dict& objects, bool replace) {
    const std::vector<Dataset> datasets = datasets_from(objects);
    call(*group.rank, [&] { save(group_of(group), file, datasets, replace ? Existing::replace : Existing::keep); });
  });
  module.def("load", [](const GroupHandle& group, const std::string& file, const py::dict& objects) {
    const std::vector<Dataset> datasets = datasets_from(objects);
    call(*group.rank, [&] { load(group_of(group), file, datasets); });
  });
  module.def("saved_shape", [](const GroupHandle& group, const std::string& file, const std::string& dataset) {
    return call(*group.rank, [&] { return saved_shape(group_of(group), file, dataset); });
  });

  py::class_<Handle<Checkpoint>>(module, "Checkpoint")
      .def(py::init([](const GroupHandle& world, const py::dict& objects) {
        const std::vector<Dataset> state = datasets_from(objects);
        return world.derive([&](GroupCore&) { return std::make_shared<Checkpoint>(group_of(world), state); });
      }))
      .def("restored", [](const Handle<Checkpoint>& checkpoint) { return checkpoint->restored(); })
      .def("offer", [](const Handle<Checkpoint>& checkpoint) { checkpoint([](Checkpoint& core) { core.offer(); }); });
}

}  // namespace

void define_groups(py::module_& module) {
  py::class_<GroupHandle>(module, "Group")
      .def("rank", [](const GroupHandle& group) { return group->rank(); })
      .def("size", [](const GroupHandle& group) { return group->size(); })
      .def("comm", [](const GroupHandle& group) { return group([](GroupCore& core) { return core.comm(); }); })
      .def("split",
           [](const GroupHandle& group, const std::string& name) {
             return group.derive([&](GroupCore& core) { return core.split(name); });
           })
      .def("split_by",
           [](const GroupHandle& group, int part) {
             return group.derive([&](GroupCore& core) { return core.split(Locality(part)); });
           })
      .def("survivors",
           [](const GroupHandle& group) { return group.derive([](GroupCore& core) { return core.survivors(); }); })
      .def("barrier", [](const GroupHandle& group) { group([](GroupCore& core) { core.barrier(); }); })
      .def("allreduce",
           [](const GroupHandle& group, const Type& type, py::handle given, bool is_single, int op) {
             const Borrowed values(given, PyBUF_WRITABLE);
             group([&](GroupCore& core) {
               if (is_single) return core.allreduce(type, values.data(), Op(op));
               core.allreduce(type, values.data(), values.size() / type.size, Op(op));
             });
           })
      .def("broadcast",
           [](const GroupHandle& group, py::handle given, int root) {
             const Borrowed value(given);
             return bytes_of(group([&](GroupCore& core) { return core.broadcast(pickle_type, value.bytes(), root); }));
           })
      .def("array", &make_array)
      .def("variable",
           [](const GroupHandle& group, const std::string& name, const Type& type, py::handle given) {
             const Borrowed initial(given);
             return group.derive([&](GroupCore& core) { return core.variable(name, type, initial.bytes()); });
           })
      .def("mutex", [](const GroupHandle& group, const std::string& name) {
        return group.derive([&](GroupCore& core) { return core.mutex(name); });
      });
  define_files(module);
}

}  // namespace plenum::python
