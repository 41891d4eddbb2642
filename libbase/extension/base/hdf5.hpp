#pragma once

#include <hdf5.h>

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/buffer.hpp"
#include "base/corrupt.hpp"

/// The few HDF5 calls that traces and array files need, with ownership and exceptions.
namespace plenum::inline base::hdf5 {

/// The cause of the last failed HDF5 call on this thread.
std::string complaint();
/// Whether any step of that call failed in this way, such as H5E_NOTHDF5.
bool failed_with(hid_t minor_error);

/// Throws Corrupt, naming `what`, if an HDF5 call returned its failure value.
template <class T>
T check(T result, const char* what) {
  if (result < 0) throw Corrupt(std::string("HDF5 could not handle ") + what + " (" + complaint() + ")");
  return result;
}

/// Owns an identifier of any class.
class Id {
 public:
  Id() = default;
  Id(hid_t id, const char* what) : id_(check(id, what)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Keeps HDF5 from printing its error stack or trapping on this thread, and then restores the host program's choices.
/// All use of HDF5 lies within one, which keeps Plenum's other threads out of an HDF5 that is not thread-safe.
class Silence {
 public:
  Silence();
  Silence(const Silence&) = delete;
  Silence& operator=(const Silence&) = delete;
  ~Silence();

 private:
  DefaultArithmetic arithmetic_;  // HDF5 raises exceptions even as it starts
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

Id integer_type(std::size_t bytes, bool is_signed);
Id string_type();

/// How values of T cross the C interface: as `Raw`, of the HDF5 type that type() gives.
template <class T>
struct Mapping {
  using Raw = std::conditional_t<std::is_enum_v<T> || std::is_same_v<T, bool>, std::uint8_t, T>;
  static Id type() { return integer_type(sizeof(Raw), std::is_signed_v<Raw>); }
  static Raw to_raw(T value) { return static_cast<Raw>(value); }
  static T from_raw(Raw raw) { return static_cast<T>(raw); }
};

template <>
struct Mapping<std::string> {
  using Raw = const char*;
  static Id type() { return string_type(); }
  static Raw to_raw(const std::string& value) { return value.c_str(); }
  static std::string from_raw(Raw raw) {
    std::string value = raw != nullptr ? raw : "";
    H5free_memory(const_cast<char*>(raw));
    return value;
  }
};

template <class T>
struct Mapping<std::vector<T>> {
  using Raw = hvl_t;
  static Id type() { return {H5Tvlen_create(Mapping<T>::type()), "a list type"}; }
  static Raw to_raw(const std::vector<T>& value) { return {value.size(), const_cast<T*>(value.data())}; }
  static std::vector<T> from_raw(Raw raw) {
    std::vector<T> value(static_cast<T*>(raw.p), static_cast<T*>(raw.p) + raw.len);
    H5free_memory(raw.p);
    return value;
  }
};

Id create_group(hid_t parent, const char* name);
Id create_dataset(hid_t parent, const char* name, hid_t type, std::size_t length, hid_t properties = H5P_DEFAULT);
Id open_dataset(hid_t parent, const std::string& name);
std::size_t length_of(hid_t dataset);
/// Reads a chunk as it is stored, into room of just the size that H5Dget_chunk_storage_size() gave.
herr_t read_chunk(hid_t dataset, const hsize_t* corner, std::uint32_t& skipped_filters, std::span<std::byte> into);

void write_raw_attribute(hid_t parent, const char* name, hid_t type, const void* value);
void read_raw_attribute(hid_t parent, const char* name, hid_t type, void* value);

template <class T>
void write_attribute(hid_t parent, const char* name, const T& value) {
  const auto raw = Mapping<T>::to_raw(value);
  write_raw_attribute(parent, name, Mapping<T>::type(), &raw);
}

template <class T>
void read_attribute(hid_t parent, const char* name, T& value) {
  typename Mapping<T>::Raw raw{};
  read_raw_attribute(parent, name, Mapping<T>::type(), &raw);
  value = Mapping<T>::from_raw(raw);
}

/// Writes one field of every row as a dataset.
template <class Row, class T>
void write_field(hid_t group, const char* name, const std::vector<Row>& rows, T Row::*field) {
  std::vector<typename Mapping<T>::Raw> raw(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) raw[i] = Mapping<T>::to_raw(rows[i].*field);
  const Id type = Mapping<T>::type();
  const Id dataset = create_dataset(group, name, type, raw.size());
  if (!raw.empty()) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, raw.data()), name);
}

/// The reverse of write_field(). The first field that is read sets the number of rows.
template <class Row, class T>
void read_field(hid_t group, const char* name, std::vector<Row>& rows, T Row::*field) {
  const Id dataset = open_dataset(group, name);
  std::vector<typename Mapping<T>::Raw> raw(length_of(dataset));
  if (rows.empty()) rows.resize(raw.size());
  if (rows.size() != raw.size()) throw Corrupt(std::string("the column ") + name + " has the wrong length");
  if (!raw.empty()) check(H5Dread(dataset, Mapping<T>::type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, raw.data()), name);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].*field = Mapping<T>::from_raw(raw[i]);
}

}  // namespace plenum::inline base::hdf5
