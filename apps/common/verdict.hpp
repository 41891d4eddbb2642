#pragma once

#include <chrono>
#include <plenum/error.hpp>
#include <string>

#include "common/json.hpp"

namespace plenum::app {

/// Seconds since it was made.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Prints an app's result, as `document` or as `text` with the verdict. Throws Error if it was not "verified".
void report(bool as_json, const Json& document, const std::string& text);

}  // namespace plenum::app
