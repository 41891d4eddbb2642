// plenum._core: the untyped calls under the package. _core.pyi lists them.

#include "module.hpp"

#include "memory.hpp"

#include <plenum/error.hpp>

namespace plenum::python {
namespace {

void raise(const char* name, const Error& error) {
  PyErr_SetObject(py::module_::import("plenum._errors").attr(name).ptr(), text_of(error.what()).ptr());
}

void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const UsageError& error) {
    raise("UsageError", error);
  } catch (const ResourceError& error) {
    raise("ResourceError", error);
  } catch (const RankLost& error) {
    raise("RankLost", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

detail::Type type_from(int number, std::size_t size) {
  const auto scalar = static_cast<detail::Scalar>(number);
  if (scalar == detail::Scalar::serialised) return pickle_type;
  return scalar == detail::Scalar::boolean ? detail::type_of<bool>() : detail::Type{size, 0, scalar};
}

py::buffer_info describe_memory(const Memory& memory) {
  return {memory.data, 1, "B", static_cast<py::ssize_t>(memory.size), !memory.is_writable};
}

}  // namespace
}  // namespace plenum::python

PYBIND11_MODULE(_core, module) {
  using namespace plenum::python;
  py::register_local_exception_translator(translate);
  module.attr("version") = PLENUM_VERSION;
  py::class_<plenum::detail::Type>(module, "Type").def(py::init(&type_from));
  py::class_<Memory>(module, "Memory", py::buffer_protocol()).def_buffer(&describe_memory);
  define_arrays(module);
  define_subscripts(module);
  define_variables(module);
  define_groups(module);
  define_pool(module);
  define_runtime(module);
  define_ending(module);
  define_traces(module);
}
