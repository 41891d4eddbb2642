#pragma once

// Bytes cross by the buffer protocol, so the module works with any release of NumPy.

#include "call.hpp"

#include <span>

namespace plenum::python {

/// Memory that is lent to Python, and lasts until the last ndarray over it has gone.
struct Memory {
  void* data = nullptr;
  std::size_t size = 0;
  bool is_writable = true;
  std::shared_ptr<void> owner;
};

/// The bytes of a contiguous object of Python's. It must be made and destroyed with the GIL.
class Borrowed {
 public:
  explicit Borrowed(py::handle object, int flags = PyBUF_SIMPLE) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, flags) != 0) throw py::error_already_set();
  }
  ~Borrowed() { PyBuffer_Release(&buffer_); }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  std::byte* data() const { return static_cast<std::byte*>(buffer_.buf); }
  std::size_t size() const { return buffer_.len; }
  std::span<const std::byte> bytes() const { return {data(), size()}; }
  const Py_buffer& buffer() const { return buffer_; }

 private:
  Py_buffer buffer_{};
};

inline py::bytes bytes_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace plenum::python
