#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace plenum::app {

/// A JSON value, whose objects keep their keys in order. It hides nlohmann/json, which is slow to compile.
class Json {
 public:
  Json();  ///< null
  Json(bool value);
  Json(double value);
  Json(std::int64_t value);
  Json(std::uint64_t value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <std::integral T>
  Json(T value) : Json(static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  template <class T>
  Json(const std::vector<T>& values) : Json(array()) {
    for (const auto& value : values) push(value);
  }

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  static Json array();
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
  /// Throws unless `text` is exactly one document.
  static Json parse(std::string_view text);

  Json& set(std::string_view key, Json value);
  Json& push(Json value);

  /// These throw if the key is missing or the value has another type.
  Json operator[](std::string_view key) const;
  std::vector<Json> items() const;
  bool boolean() const;
  double number() const;
  std::uint64_t count() const;
  std::string text() const;

  bool contains(std::string_view key) const;
  bool is_null() const;
  bool operator==(const Json& other) const;

  /// The indented document. Bytes that are not UTF-8 become U+FFFD, and numbers that are not finite become null.
  std::string dump() const;
  /// Writes dump() and a line end to standard output.
  void print() const;

 private:
  struct Value;
  explicit Json(std::unique_ptr<Value> value);

  std::unique_ptr<Value> value_;
};

std::ostream& operator<<(std::ostream& stream, const Json& json);

}  // namespace plenum::app
