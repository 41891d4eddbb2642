#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "trace/read/trace.hpp"
#include "trace/views/axes.hpp"

namespace plenum::trace {

/// The part of a trace that the user asked about, with its names resolved.
class Selection {
 public:
  /// `scan` has the filters on objects, ranks and time, and the progress callback.
  Selection(const Summary& summary, Scan scan);

  /// A scan of the chosen objects, ranks and times.
  Scan scan(KindSet kinds, ColumnSet columns) const;
  /// A scan of everything, for those who must filter for themselves.
  Scan unfiltered(KindSet kinds, ColumnSet columns) const;

  bool has_object(std::uint32_t object) const { return objects_.empty() || objects_[object] != 0; }
  bool has_rank(std::int32_t rank) const { return scan_.ranks.contains(rank); }
  bool has_time(std::int64_t time_ns) const { return time_ns >= scan_.from_ns && time_ns <= scan_.to_ns; }
  bool has_every_time() const { return scan_.from_ns <= 0 && scan_.to_ns >= end_ns_; }

  /// The chosen part of the run's time.
  std::int64_t from_ns() const { return std::clamp<std::int64_t>(scan_.from_ns, 0, end_ns_); }
  std::int64_t to_ns() const { return std::clamp(scan_.to_ns, from_ns(), end_ns_); }

 private:
  Scan scan_;
  std::int64_t end_ns_;
  std::vector<std::uint8_t> objects_;
};

/// Whether the trace has rows for accesses and waits, and not only totals or samples.
inline bool has_events(const Summary& summary) { return logs_events(summary.run.mode) && summary.rows > 0; }

/// Why the trace has no events, and which option records them; empty if it has some.
std::string missing_events(const Summary& summary);

/// What a reader of any view should know: what is missing from the trace, and why.
std::vector<std::string> coverage_notes(const Summary& summary);

}  // namespace plenum::trace
