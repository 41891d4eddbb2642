#include "trace/output/json_writer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "trace/output/text.hpp"

namespace plenum::trace {

JsonWriter& JsonWriter::key(std::string_view name) {
  separate();
  buffer_.append("\"").append(name).append("\":");
  return *this;
}

JsonWriter& JsonWriter::new_line() {
  separate();
  buffer_ += '\n';
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  separate();
  append_json_string(buffer_, text);
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? literal(fmt::to_string(number)) : null();
}

JsonWriter& JsonWriter::signed_value(std::int64_t number) {
  const fmt::format_int digits(number);
  return literal({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::unsigned_value(std::uint64_t number) {
  const fmt::format_int digits(number);
  return literal({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::literal(std::string_view json) {
  separate();
  buffer_ += json;
  needs_comma_ = true;
  return *this;
}

void JsonWriter::finish() {
  buffer_ += '\n';
  sink_(buffer_);
  buffer_.clear();
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  buffer_ += bracket;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  buffer_ += bracket;
  needs_comma_ = true;
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(needs_comma_, false)) buffer_ += ',';
  if (buffer_.size() >= sink_piece_bytes) {
    sink_(buffer_);
    buffer_.clear();
  }
}

}  // namespace plenum::trace
