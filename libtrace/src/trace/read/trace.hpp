#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/model/settings.hpp"
#include "trace/model/summary.hpp"

namespace plenum::trace {

/// Which rows and columns a scan delivers.
struct Scan {
  ColumnSet columns = column::all;  // fewer is faster; those that the filters need come too
  KindSet kinds = all_kinds;
  std::vector<std::uint32_t> objects{};  // indices into Summary::objects; empty for all
  RankSet ranks{};
  std::int64_t from_ns = std::numeric_limits<std::int64_t>::min();  // on time_ns, inclusive
  std::int64_t to_ns = std::numeric_limits<std::int64_t>::max();
  std::function<void(std::uint64_t rows_done, std::uint64_t rows_in_all)> progress{};
};

/// The files of one run as they were when opened: finished, killed or still being written.
class Trace {
 public:
  /// Each path is a trace directory (meaning its newest run), a run's folder or a manager's; all must be of one run.
  /// Damage is noted in the summary's problems and the rest is read. UsageError if there is no trace to read.
  static Trace open(const std::vector<std::filesystem::path>& paths);

  Trace(Trace&&) noexcept;
  Trace& operator=(Trace&&) noexcept;
  ~Trace();

  /// Exact totals, objects and ranks, read without touching the rows. A scan may add to its problems.
  const Summary& summary() const;

  /// Passes the chosen rows to `visit`, at most 65,536 at a time and in bounded memory, until it returns false.
  /// `object` indexes summary().objects. A thread's rows come in order of time. Threads are interleaved only roughly:
  /// by some milliseconds within a manager, and a table at a time between managers.
  void scan(const Scan& scan, const std::function<bool(const EventTable&)>& visit);

 private:
  struct Files;
  explicit Trace(std::unique_ptr<Files> files);
  std::unique_ptr<Files> files_;
};

}  // namespace plenum::trace
