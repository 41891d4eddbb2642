#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "plenum/error.hpp"

namespace plenum {

/// Narrows a summary. Both lists are separated by commas, and an empty one means all.
struct TraceQuery {
  std::string objects{};  ///< paths or shell patterns; a group's path takes all that is in it
  std::string ranks{};    ///< such as "0-3,8"; "servers" for every server, and "s1" for that of domain 1
};

/// Exact totals of accesses. One call is one access, and each is counted once by kind and once by reach.
struct AccessTotals {
  std::uint64_t reads = 0, writes = 0;
  std::uint64_t local = 0, intra_group = 0, inter_group = 0;
  std::uint64_t bytes = 0;
  std::chrono::nanoseconds wait{};  ///< for other domains, and for locks

  bool operator==(const AccessTotals&) const = default;
};

/// An object as one domain sees it: its ranks' accesses, and what happened to its copies.
struct CopySummary : AccessTotals {
  int domain = 0;
  std::uint64_t fetches = 0, invalidations = 0, evictions = 0;

  bool operator==(const CopySummary&) const = default;
};

struct Accessor {
  int rank = 0;
  std::uint64_t accesses = 0;  ///< for a mutex, locks

  bool operator==(const Accessor&) const = default;
};

/// All arrays, variables or mutexes that have had one path.
struct ObjectSummary : AccessTotals {
  std::string path, type;
  std::uint64_t locks = 0, invalidations = 0;
  std::uint64_t moved_bytes = 0;    ///< of an array, between domains; `bytes` is what the program asked for
  std::vector<Accessor> accessors;  ///< up to eight, the most frequent first
  std::vector<CopySummary> copies;  ///< by domain

  bool operator==(const ObjectSummary&) const = default;
};

struct RegionSummary {
  std::string name;
  std::uint64_t count = 0;
  std::chrono::nanoseconds time{};
  std::map<std::string, std::uint64_t> counters{};  ///< those of the option `trace_counters` that could be had

  bool operator==(const RegionSummary&) const = default;
};

/// A state's share of a rank's time, which is within `error` of `share` with 99% confidence.
struct StateShare {
  std::string state;
  std::uint64_t samples = 0;
  double share = 0, error = 0;

  bool operator==(const StateShare&) const = default;
};

/// A compute rank or, with a rank of -1 - domain, a server.
struct RankSummary : AccessTotals {
  int rank = 0, domain = 0, manager = 0;
  std::string host;
  std::chrono::nanoseconds in_barriers{}, in_tasks{}, in_mpi{};
  std::chrono::nanoseconds stalled{};  ///< waiting for its manager to keep up
  std::vector<StateShare> states;      ///< in `sample` mode
  int threads = 1;                     ///< the most that used Plenum at one time; the times above are sums over them

  bool operator==(const RankSummary&) const = default;
};

struct TraceSummary {
  std::string run, program, mode, filters;
  bool complete = false;  ///< every rank closed normally, and every file is there and intact
  bool running = false;   ///< the job itself answered
  std::chrono::nanoseconds elapsed{};
  std::uint64_t events = 0;
  std::uint64_t dropped = 0;  ///< of the whole run: events that are not in the log
  std::vector<std::string> problems;
  std::vector<std::string> missing_counters;   ///< that some rank was asked for, and could not have
  std::map<std::string, std::uint64_t> kinds;  ///< events by kind
  std::vector<ObjectSummary> objects;          ///< by path
  std::vector<RegionSummary> regions;          ///< by name
  std::vector<RankSummary> ranks;

  /// Throws UsageError, naming the nearest paths, if there is no such object.
  const ObjectSummary& object(const std::string& path) const;
};

/// Sums up the trace in a directory (its newest run), in a run's folder, or in several that hold parts of one run.
/// If the job is still running on this node, it is asked instead. Damage is listed in `problems`, and the rest is read.
/// Throws UsageError if there is no trace, and Error if its format is newer than this library.
TraceSummary read_trace_summary(const std::vector<std::string>& paths, const TraceQuery& query = {});

}  // namespace plenum
