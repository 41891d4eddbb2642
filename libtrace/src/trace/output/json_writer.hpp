#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "trace/output/sink.hpp"

namespace plenum::trace {

/// Streams one JSON document in constant memory, for outputs too large to build as a tree.
class JsonWriter {
 public:
  explicit JsonWriter(Sink sink) : sink_(std::move(sink)) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }

  /// `name` is the program's own word, and is not escaped.
  JsonWriter& key(std::string_view name);

  /// Starts the next value on a new line, for `grep` and `head`.
  JsonWriter& new_line();

  JsonWriter& null() { return literal("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(double number);

  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return literal(number ? "true" : "false");
    } else if constexpr (std::signed_integral<T>) {
      return signed_value(number);
    } else {
      return unsigned_value(number);
    }
  }

  /// A value that is already JSON.
  JsonWriter& literal(std::string_view json);

  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  template <class Values>
  JsonWriter& list(std::string_view name, const Values& values) {
    key(name).begin_array();
    for (const auto& element : values) value(element);
    return end_array();
  }

  /// Ends the line and hands over what is still buffered.
  void finish();

 private:
  JsonWriter& signed_value(std::int64_t number);
  JsonWriter& unsigned_value(std::uint64_t number);
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void separate();

  Sink sink_;
  std::string buffer_;
  bool needs_comma_ = false;
};

}  // namespace plenum::trace
