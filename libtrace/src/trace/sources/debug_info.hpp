#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace plenum::trace {

/// What a program's or library's file says of its code.
class DebugInfo {
 public:
  struct Line {
    std::string file;
    int number;
  };

  DebugInfo(const std::string& path, const std::string& build_id);

  /// Why it knows nothing, such as "is missing". Empty if it is the file that ran.
  const std::string& problem() const { return problem_; }
  /// The address's line, and then those that it was inlined at, outwards. None without debug information.
  std::vector<Line> lines_at(std::uint64_t address);
  /// Demangled. Empty if the file was stripped.
  std::string function_at(std::uint64_t address) const;

  struct Inlining {
    std::uint64_t begin, end;
    Line call;
  };

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::string problem_;
  std::map<const void*, std::vector<Inlining>> inlinings_;  // by compilation unit, the outer ones first
};

}  // namespace plenum::trace
