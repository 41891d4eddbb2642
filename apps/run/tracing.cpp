#include "tracing.hpp"

#include "base/options.hpp"
#include "base/spelling.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

namespace plenum::launcher {
namespace {

std::string tracker(std::string_view name) {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string file = fmt::format("libplenum_{}.so.{}", name, PLENUM_SOVERSION);
  // A build folder has its libraries in lib/, wherever they are to be installed.
  for (const char* folder : {PLENUM_LIBRARIES, "../lib"}) {
    std::string path = (programs / folder / file).lexically_normal();
    if (!std::filesystem::exists(path)) continue;
    if (path.find_first_of(" :") == std::string::npos) return path;
    throw UsageError(
        fmt::format("--trace cannot preload '{}': install Plenum where the path has no space or colon", path));
  }
  throw UsageError(fmt::format("--trace needs {} in {}: install Plenum again", file,
                               (programs / PLENUM_LIBRARIES).lexically_normal().string()));
}

}  // namespace

std::string trace_option(const std::string& directory) {
  // An absolute path is never one of the words that turn tracing on or off.
  const std::string path = std::filesystem::absolute(directory);
  if (path.find_first_of(" \t\r\n,;'\"") == std::string::npos) return "trace=" + path;
  for (const char quote : {'"', '\''}) {
    if (path.find(quote) == std::string::npos) return fmt::format("trace={0}{1}{0}", quote, path);
  }
  throw UsageError(fmt::format("--trace: the path {} has both kinds of quote; choose another", path));
}

std::string trackers_for(const std::string& options) {
  const char* inherited = std::getenv("LD_PRELOAD");
  std::string list = (inherited != nullptr ? inherited + std::string(":") : "") + tracker("mpi");
  if (base::lower_case(base::option_value(options, "trace_mode").value_or("")) == "exact")
    list += ':' + tracker("threads");
  return list;
}

}  // namespace plenum::launcher
