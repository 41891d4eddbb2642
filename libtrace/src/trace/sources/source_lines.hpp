#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/model/frames.hpp"
#include "trace/model/summary.hpp"

namespace plenum::trace {

class DebugInfo;

/// How much of something each site has.
using SiteWeights = std::map<std::uint32_t, double>;

/// Says where in the program a trace's call stacks are, from the program's files as they are now.
class SourceLines {
 public:
  explicit SourceLines(const Summary& summary);
  ~SourceLines();

  /// The innermost place that is the program's own: "file:line", or without debug information a function's name, or
  /// else "module+0x1f2a". Empty if the trace does not say.
  const std::string& where(std::uint32_t site);
  /// Up to three places that matter, the weightiest first.
  std::vector<std::string> weightiest(const SiteWeights& sites);

  /// Why some of these answers are no lines.
  std::vector<std::string> notes(const std::set<std::string>& places) const;

 private:
  /// Nothing for a frame of a library that merely passes calls on.
  std::optional<std::string> describe(const Frame& frame);

  const Summary& summary_;
  std::map<std::string, std::unique_ptr<DebugInfo>> modules_;
  std::map<std::pair<std::string, std::uint64_t>, std::optional<std::string>> frames_;
  std::unordered_map<std::uint32_t, std::string> sites_;
  std::map<std::string, std::string> problems_;  // by place
};

/// A demangled name without its result and parameters. For code around a lambda, it is the function that has the
/// lambda.
std::string brief_name(std::string_view function);

}  // namespace plenum::trace
