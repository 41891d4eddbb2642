#pragma once

#include "call.hpp"

#include <plenum/detail/core.hpp>

#include <pybind11/stl.h>

namespace plenum::python {

using GroupHandle = Handle<detail::GroupCore>;
using ArrayHandle = Handle<detail::ArrayCore>;
using VariableHandle = Handle<detail::VariableCore>;
using MutexHandle = Handle<detail::MutexCore>;

/// The type of a pickle. Its name is stored in files.
inline constexpr detail::Type pickle_type{0, detail::hash("a pickle of Python's"), detail::Scalar::serialised};

void define_arrays(py::module_&);
void define_ending(py::module_&);
void define_groups(py::module_&);
void define_pool(py::module_&);
void define_runtime(py::module_&);
void define_subscripts(py::module_&);
void define_traces(py::module_&);
void define_variables(py::module_&);

}  // namespace plenum::python
