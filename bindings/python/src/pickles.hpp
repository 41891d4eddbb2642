#pragma once

#include "memory.hpp"

#include <plenum/detail/workload.hpp>

namespace plenum::python {

/// Turns results into bytes and back. None and plain numbers take a tag and a word, at a tenth of a pickle's cost.
class Pickler {
 public:
  void append(py::handle value, detail::Blob& out) const {
    if (value.is_none()) return out.push_back(none);
    if (PyFloat_CheckExact(value.ptr())) return append_word(real, PyFloat_AS_DOUBLE(value.ptr()), out);
    if (PyLong_CheckExact(value.ptr())) {
      int overflow = 0;
      const long long number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
      if (overflow == 0) return append_word(integer, number, out);
    }
    const py::object bytes = dumps_(value, protocol_);
    loads_(bytes);  // some values pickle but do not load, and here that fails one task, before its effects count
    const Borrowed pickle(bytes);
    out.insert(out.end(), pickle.data(), pickle.data() + pickle.size());
  }

  py::object read(std::span<const std::byte> bytes) const {
    if (bytes[0] == none) return py::none();
    if (bytes[0] == real) return py::float_(detail::decode<double>(bytes.subspan(1)));
    if (bytes[0] == integer) return py::int_(detail::decode<long long>(bytes.subspan(1)));
    return loads_(py::memoryview::from_memory(bytes.data(), std::ssize(bytes)));
  }

 private:
  static constexpr std::byte none{0}, real{1}, integer{2};  // a pickle starts with 0x80

  template <class T>
  static void append_word(std::byte tag, T value, detail::Blob& out) {
    out.push_back(tag);
    detail::append_value(out, value);
  }

  const py::object pickle_ = py::module_::import("pickle");
  const py::object dumps_ = pickle_.attr("dumps"), loads_ = pickle_.attr("loads"), protocol_ = py::int_(5);
};

/// What a Pickler has made. Unlike an object, it can be moved and dropped without the GIL.
struct Pickle {
  detail::Blob bytes;
};

}  // namespace plenum::python

namespace plenum::detail {

template <>
inline std::span<const std::byte> encode(const python::Pickle& value, std::vector<std::byte>&) {
  return value.bytes;
}

template <>
inline python::Pickle decode(std::span<const std::byte> bytes) {
  return {{bytes.begin(), bytes.end()}};
}

}  // namespace plenum::detail
