#include "common/verdict.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace plenum::app {

void report(bool as_json, const Json& document, const std::string& text) {
  const bool verified = document["verified"].boolean();
  if (as_json) {
    document.print();
  } else {
    fmt::print("{}\n{}\n", text, verified ? "verified" : "NOT VERIFIED");
  }
  if (std::fflush(stdout) != 0) throw Error("cannot write standard output");
  if (!verified) throw Error("the result is wrong");
}

}  // namespace plenum::app
