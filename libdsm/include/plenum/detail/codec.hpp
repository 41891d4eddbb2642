#pragma once

#include <plenum/detail/type.hpp>
#include <plenum/error.hpp>

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/map.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/utility.hpp>
#include <boost/serialization/vector.hpp>

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <streambuf>
#include <vector>

namespace plenum::detail {

class AppendingBuffer : public std::streambuf {
 public:
  explicit AppendingBuffer(std::vector<std::byte>& out) : out_(out) {}

 private:
  std::streamsize xsputn(const char* data, std::streamsize size) override {
    const auto* bytes = reinterpret_cast<const std::byte*>(data);
    out_.insert(out_.end(), bytes, bytes + size);
    return size;
  }

  std::vector<std::byte>& out_;
};

class ReadingBuffer : public std::streambuf {
 public:
  explicit ReadingBuffer(std::span<const std::byte> in) {
    char* first = const_cast<char*>(reinterpret_cast<const char*>(in.data()));
    setg(first, first, first + in.size());
  }
};

inline constexpr unsigned archive_flags = boost::archive::no_header | boost::archive::no_codecvt;

/// The bytes that stand for `value`: its own if it is plain data, or else those that it appends to `store`.
template <class T>
std::span<const std::byte> encode(const T& value, std::vector<std::byte>& store) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return std::as_bytes(std::span<const T, 1>(std::addressof(value), 1));
  } else {
    const std::size_t start = store.size();
    AppendingBuffer buffer(store);
    boost::archive::binary_oarchive(buffer, archive_flags) << value;
    return std::span(store).subspan(start);
  }
}

template <class T>
T decode(std::span<const std::byte> bytes) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    if (bytes.size() < sizeof(T)) throw Error("a value has come cut short");
    Uninitialised<T> result;
    std::memcpy(static_cast<void*>(std::addressof(result.value)), bytes.data(), sizeof(T));
    return result.value;
  } else {
    T value{};
    ReadingBuffer buffer(bytes);
    boost::archive::binary_iarchive(buffer, archive_flags) >> value;
    return value;
  }
}

}  // namespace plenum::detail
