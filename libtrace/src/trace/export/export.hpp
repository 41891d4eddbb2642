#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "trace/output/sink.hpp"
#include "trace/views/selection.hpp"

namespace plenum::trace {

/// Writes the chosen rows in the JSON trace event format, one event each, and returns how many.
std::uint64_t export_perfetto(Trace& trace, const Scan& scan, const Sink& sink);

/// Where export_otf2() puts the file that viewers open: `out` if it ends in .otf2, or else `out`/traces.otf2.
std::filesystem::path otf2_anchor(const std::filesystem::path& out);

/// Writes the chosen rows as an OTF2 archive, an Enter and a Leave each, and returns how many. UsageError if the
/// archive exists, or if the build has no OTF2.
std::uint64_t export_otf2(Trace& trace, const Scan& scan, const std::filesystem::path& out);

/// What viewers call the row: "get grid", or a region's own name.
std::string exported_name(Kind kind, const ObjectInfo& object);

/// Where the row's span starts. The duration of a rank's last row is a total, not a span.
inline std::int64_t exported_start(const Event& event) {
  if (event.kind == Kind::rank_end) return event.time_ns;
  return event.time_ns - std::max<std::int64_t>(std::min(event.duration_ns, event.time_ns), 0);
}

}  // namespace plenum::trace
