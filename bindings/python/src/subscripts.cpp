// a[...] for elements and plain boxes, in the type's own slots. All else, and every error, is left to the subclass.

#include "arrays.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace plenum::python {
namespace {

using detail::Scalar;

/// Integers, and slices without a step.
struct PlainKey {
  detail::Bounds box;
  std::array<Py_ssize_t, 4> shape{};  // of the result
  int dimensions = 0;
};

struct alignas(16) Element {
  std::array<std::byte, 16> bytes;

  template <class T>
  bool set(T value) {
    std::memcpy(bytes.data(), &value, sizeof value);
    return true;
  }
  template <class T>
  bool set_if_held(long long value) {
    return std::in_range<T>(value) && set(static_cast<T>(value));
  }

  bool set_real(Scalar scalar, double value) {
    if (scalar == Scalar::f64) return set(value);
    if (scalar == Scalar::c64) return set(std::complex<double>(value));
    return scalar == Scalar::f32 && std::abs(value) <= std::numeric_limits<float>::max() &&
           set(static_cast<float>(value));
  }

  bool set_integer(Scalar scalar, long long value) {
    switch (scalar) {
      case Scalar::i8: return set_if_held<std::int8_t>(value);
      case Scalar::i16: return set_if_held<std::int16_t>(value);
      case Scalar::i32: return set_if_held<std::int32_t>(value);
      case Scalar::i64: return set_if_held<std::int64_t>(value);
      case Scalar::u8: return set_if_held<std::uint8_t>(value);
      case Scalar::u16: return set_if_held<std::uint16_t>(value);
      case Scalar::u32: return set_if_held<std::uint32_t>(value);
      case Scalar::u64: return set_if_held<std::uint64_t>(value);
      case Scalar::boolean: return (value == 0 || value == 1) && set(value == 1);
      default: return set_real(scalar, static_cast<double>(value));
    }
  }
};

/// Calls use(size), with the size of a number as a constant.
template <class F>
bool with_size(std::size_t size, const F& use) {
  switch (size) {
    case 1: return use(std::integral_constant<std::size_t, 1>());
    case 2: return use(std::integral_constant<std::size_t, 2>());
    case 4: return use(std::integral_constant<std::size_t, 4>());
    case 8: return use(std::integral_constant<std::size_t, 8>());
    default: return use(std::integral_constant<std::size_t, 16>());
  }
}

class Subscripts {
 public:
  Subscripts(const ArrayHandle& array, py::object dtype) : array_(array), dtype_(std::move(dtype)) {}

  /// Null if the key is not plain.
  py::object get(PyObject* key) {
    PlainKey plain;
    if (!parse(key, plain)) return {};
    if (plain.dimensions == 0) return is_number_ ? load(plain.box.begin) : py::object();
    const py::tuple shape(plain.dimensions);
    for (int d = 0; d < plain.dimensions; ++d) shape[d] = plain.shape[d];
    py::object out = empty_(shape, dtype_);
    const Borrowed room(out, PyBUF_WRITABLE);
    array_([&](detail::ArrayCore& core) { core.get(plain.box, room.data(), room.size() / core.type.size); });
    return out;
  }

  /// False if the key is not plain, or the value needs a closer look.
  bool set(PyObject* key, PyObject* value) {
    PlainKey plain;
    if (!parse(key, plain)) return false;
    if (Py_TYPE(value) == type_in(ndarray_)) return put(plain, value);
    Element element;
    if (!is_number_ || !convert(value, element)) return false;
    if (plain.dimensions == 0) {
      store(plain.box.begin, element);
    } else {
      array_([&](detail::ArrayCore& core) { core.put(plain.box, &element, 1, detail::Action::fill); });
    }
    return true;
  }

 private:
  static PyTypeObject* type_in(const py::object& type) { return reinterpret_cast<PyTypeObject*>(type.ptr()); }

  bool parse(PyObject* key, PlainKey& plain) const {
    const bool is_tuple = PyTuple_CheckExact(key);
    const std::size_t given = is_tuple ? PyTuple_GET_SIZE(key) : 1;
    if (given > array_->dimensions) return false;
    for (std::size_t d = 0; d < array_->dimensions; ++d) {
      const auto extent = static_cast<Py_ssize_t>(array_->shape[d]);
      PyObject* item = d >= given ? nullptr : is_tuple ? PyTuple_GET_ITEM(key, d) : key;
      Py_ssize_t begin = 0, count = extent;
      if (item == nullptr || PySlice_Check(item)) {
        Py_ssize_t end = extent, step = 1;
        if (item != nullptr && PySlice_Unpack(item, &begin, &end, &step) != 0) throw py::error_already_set();
        if (step != 1) return false;
        plain.shape[plain.dimensions++] = count = PySlice_AdjustIndices(extent, &begin, &end, 1);
      } else {
        if (!PyLong_CheckExact(item) && !PyObject_TypeCheck(item, type_in(integer_))) return false;
        begin = PyNumber_AsSsize_t(item, nullptr);
        if (begin == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
        if (begin < 0) begin += extent;
        if (begin < 0 || begin >= extent) return false;
        count = 1;
      }
      plain.box.begin[d] = begin;
      plain.box.end[d] = begin + count;
    }
    return true;
  }

  /// As in plenum::Array: one that is not near gives an offset that no fast path takes.
  std::size_t offset_of(const detail::Coordinates& index) const {
    if (array_->dimensions == 1) return index[0];
    const auto& near = array_->near;
    std::size_t offset = 0;
    for (std::size_t d = 0; d < array_->dimensions; ++d) {
      const std::size_t within = index[d] - near.corner[d];
      if (within >= near.extents[d]) return ~std::size_t{0};
      offset = offset * near.extents[d] + within;
    }
    return near.first + offset;
  }

  py::object load(const detail::Coordinates& index) {
    Element element;
    const std::size_t offset = offset_of(index);
    if (!with_size(array_->type.size, [&](auto size) { return array_->fast.try_load<size>(offset, &element); }))
      array_([&](detail::ArrayCore& core) { core.get(index, &element); });
    std::memcpy(cell_bytes_.data(), &element, cell_bytes_.size());
    return checked(PySequence_GetItem(cell_.ptr(), 0));
  }

  void store(const detail::Coordinates& index, const Element& element) const {
    const std::size_t offset = offset_of(index);
    if (!with_size(array_->type.size, [&](auto size) { return array_->fast.try_store<size>(offset, &element); }))
      array_([&](detail::ArrayCore& core) { core.put(index, &element, detail::Action::put); });
  }

  bool convert(PyObject* value, Element& element) {
    if (PyFloat_Check(value)) return element.set_real(array_->type.scalar, PyFloat_AS_DOUBLE(value));
    if (Py_TYPE(value) == type_in(scalar_)) {
      if (PySequence_SetItem(cell_.ptr(), 0, value) != 0) throw py::error_already_set();
      std::memcpy(&element, cell_bytes_.data(), cell_bytes_.size());
      return true;
    }
    if (!PyLong_Check(value) && !PyObject_TypeCheck(value, type_in(integer_))) return false;
    int overflow = 0;
    const long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (number == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
    return overflow == 0 && element.set_integer(array_->type.scalar, number);
  }

  bool put(const PlainKey& plain, py::handle value) const {
    if (!py::getattr(value, dtype_name_).is(dtype_)) return false;
    const Borrowed values(value, PyBUF_STRIDES);
    const Py_buffer& buffer = values.buffer();
    if (!std::ranges::equal(std::span(buffer.shape, buffer.ndim), std::span(plain.shape).first(plain.dimensions)) ||
        PyBuffer_IsContiguous(&buffer, 'C') == 0)
      return false;
    put_box(array_, plain.box, values.bytes(), detail::Action::put);
    return true;
  }

  const ArrayHandle array_;
  const bool is_number_ = array_->type.scalar < Scalar::plain;
  const py::object dtype_, scalar_ = dtype_.attr("type"), dtype_name_ = checked(PyUnicode_InternFromString("dtype"));
  const py::object numpy_ = py::module_::import("numpy");
  const py::object empty_ = numpy_.attr("empty"), ndarray_ = numpy_.attr("ndarray"), integer_ = numpy_.attr("integer");
  /// An ndarray of one element, which turns bytes into NumPy's scalars and back.
  const py::object cell_ = empty_(1, dtype_);
  const Borrowed cell_bytes_{cell_, PyBUF_WRITABLE};
};

/// Turns an exception into Python's, which pybind11 does only for its own functions.
void raise_current() {
  const py::cpp_function rethrow([failure = std::current_exception()] { std::rethrow_exception(failure); });
  Py_XDECREF(PyObject_CallNoArgs(rethrow.ptr()));
}

/// A cast would look up the subclass in pybind11's tables, which takes as long as the rest of a load.
Subscripts& subscripts_of(PyObject* self) {
  void* value = reinterpret_cast<py::detail::instance*>(self)->get_value_and_holder().value_ptr();
  if (value == nullptr) throw py::type_error("an Array comes from Group.array or Runtime.open_array");
  return *static_cast<Subscripts*>(value);
}

PyObject* get_item(PyObject* self, PyObject* key) {
  try {
    if (py::object result = subscripts_of(self).get(key)) return result.release().ptr();
  } catch (const std::exception&) {
    raise_current();
    return nullptr;
  }
  return PyObject_CallMethod(self, "_get", "(O)", key);
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
  try {
    if (value == nullptr) throw py::value_error("cannot delete array elements");
    if (subscripts_of(self).set(key, value)) return 0;
  } catch (const std::exception&) {
    raise_current();
    return -1;
  }
  return py::reinterpret_steal<py::object>(PyObject_CallMethod(self, "_set", "OO", key, value)) ? 0 : -1;
}

}  // namespace

void define_subscripts(py::module_& module) {
  const py::custom_type_setup slots([](PyHeapTypeObject* type) {
    type->as_mapping.mp_subscript = get_item;
    type->as_mapping.mp_ass_subscript = set_item;
  });
  py::class_<Subscripts>(module, "Subscripts", slots).def(py::init<const ArrayHandle&, py::object>());
}

}  // namespace plenum::python
