#include "common/json.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>

namespace plenum::app {

using Document = nlohmann::ordered_json;

struct Json::Value {
  explicit Value(Document value) : document(std::move(value)) {}
  Document document;
};

Json::Json(std::unique_ptr<Value> value) : value_(std::move(value)) {}
Json::Json() : Json(std::make_unique<Value>(nullptr)) {}
Json::Json(bool value) : Json(std::make_unique<Value>(value)) {}
Json::Json(double value) : Json(std::make_unique<Value>(value)) {}
Json::Json(std::int64_t value) : Json(std::make_unique<Value>(value)) {}
Json::Json(std::uint64_t value) : Json(std::make_unique<Value>(value)) {}
Json::Json(std::string_view value) : Json(std::make_unique<Value>(std::string(value))) {}
Json::Json(const Json& other) : Json(std::make_unique<Value>(other.value_->document)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  return *this;
}

Json Json::array() { return Json(std::make_unique<Value>(Document::array())); }

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json object(std::make_unique<Value>(Document::object()));
  for (const auto& [key, value] : members) object.set(key, value);
  return object;
}

Json Json::parse(std::string_view text) { return Json(std::make_unique<Value>(Document::parse(text))); }

Json& Json::set(std::string_view key, Json value) {
  value_->document[std::string(key)] = std::move(value.value_->document);
  return *this;
}

Json& Json::push(Json value) {
  value_->document.push_back(std::move(value.value_->document));
  return *this;
}

Json Json::operator[](std::string_view key) const {
  return Json(std::make_unique<Value>(value_->document.at(std::string(key))));
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  for (const Document& item : value_->document.get_ref<const Document::array_t&>()) {
    items.push_back(Json(std::make_unique<Value>(item)));
  }
  return items;
}

bool Json::boolean() const { return value_->document.get<bool>(); }
double Json::number() const { return value_->document.get<double>(); }
std::uint64_t Json::count() const { return value_->document.get<std::uint64_t>(); }
std::string Json::text() const { return value_->document.get<std::string>(); }
bool Json::contains(std::string_view key) const { return value_->document.contains(std::string(key)); }
bool Json::is_null() const { return value_->document.is_null(); }
bool Json::operator==(const Json& other) const { return value_->document == other.value_->document; }

std::string Json::dump() const { return value_->document.dump(2, ' ', false, Document::error_handler_t::replace); }
void Json::print() const { fmt::print("{}\n", dump()); }

std::ostream& operator<<(std::ostream& stream, const Json& json) { return stream << json.dump(); }

}  // namespace plenum::app
