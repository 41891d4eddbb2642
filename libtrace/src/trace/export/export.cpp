#include "trace/export/export.hpp"

namespace plenum::trace {

std::filesystem::path otf2_anchor(const std::filesystem::path& out) {
  return out.extension() == ".otf2" ? out : out / "traces.otf2";
}

std::string exported_name(Kind kind, const ObjectInfo& object) {
  if (kind == Kind::region) return object.path;
  return object.path.empty() ? std::string(name_of(kind)) : std::string(name_of(kind)) + ' ' + object.path;
}

#ifndef PLENUM_HAS_OTF2
std::uint64_t export_otf2(Trace& /*trace*/, const Scan& /*scan*/, const std::filesystem::path& /*out*/) {
  throw UsageError(
      "this build has no OTF2: install it (libotf2-trace-dev on Debian) and build again, or use --format perfetto");
}
#endif

}  // namespace plenum::trace
