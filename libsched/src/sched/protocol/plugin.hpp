#pragma once

#include <string>
#include <tuple>

namespace plenum::sched {

/// The file that a job came from, which may have been rebuilt since. Both are empty for a job of the program's.
struct Plugin {
  std::string path{};
  std::string hash{};  ///< of what was loaded; empty if that was too large to read

  auto fields() { return std::tie(path, hash); }
  auto operator<=>(const Plugin&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 sees a 0 in it
};

}  // namespace plenum::sched
