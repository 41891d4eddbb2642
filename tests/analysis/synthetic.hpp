#pragma once

#include <cstdint>
#include <filesystem>
#include <numeric>
#include <string>
#include <vector>

#include "trace/store/trace_writer.hpp"

namespace plenum::trace {

/// A trace of a made-up job, written rank by rank with a clock for each.
class Synthetic {
 public:
  /// The ranks are dealt to the domains in even runs. Each domain has a server.
  Synthetic(const std::filesystem::path& directory, int ranks, int domains, const RunInfo& run = {}, int managers = 1)
      : writer_(directory, describe(ranks, domains, managers), run), now_(ranks + domains), domains_(domains) {
    std::vector<std::int32_t> everyone(ranks);
    std::iota(everyone.begin(), everyone.end(), 0);
    world = group("world", everyone);
  }

  int ranks() const { return static_cast<int>(now_.size()) - domains_; }
  std::int64_t& now(int rank) { return now_[rank + domains_]; }

  std::uint32_t define(const ObjectInfo& object) { return writer_.define(object); }
  std::uint32_t group(const std::string& path, const std::vector<std::int32_t>& members) {
    return define({.type = ObjectType::group, .path = path, .members = members});
  }
  /// Of 8-byte elements.
  std::uint32_t array(const std::string& path, const std::vector<std::uint64_t>& shape,
                      const std::vector<std::uint64_t>& block, HomePolicy home = HomePolicy::blocked,
                      const std::string& group = {}) {
    return define({.type = ObjectType::array,
                   .path = path,
                   .group = group,
                   .element_bytes = 8,
                   .shape = shape,
                   .block = block,
                   .home = home});
  }

  /// Records the event at its rank's clock, after letting its duration pass.
  void add(Event event) {
    now(event.rank) += event.duration_ns;
    span(event);
  }
  /// Records an event whose duration has passed already.
  void span(Event event) {
    event.time_ns = now(event.rank);
    writer_.add(event);
  }
  /// An access to the elements from `first` up to `end`, in row-major order.
  void access(int rank, Kind kind, std::uint32_t object, std::uint64_t first, std::uint64_t end,
              Reach reach = Reach::local, std::int64_t wait_ns = 0) {
    now(rank) += 10;
    add({.duration_ns = wait_ns,
         .rank = rank,
         .kind = kind,
         .object = object,
         .offset = 8 * first,
         .bytes = 8 * (end - first),
         .span = 8 * (end - first),
         .reach = reach});
  }
  /// All ranks leave `latency_ns` after the last has come.
  void barrier(std::int64_t latency_ns = 100) {
    const std::int64_t end = *std::max_element(now_.begin() + domains_, now_.end()) + latency_ns;
    for (int rank = 0; rank < ranks(); ++rank)
      add({.duration_ns = end - now(rank), .rank = rank, .kind = Kind::barrier, .object = world});
  }

  void finish() { writer_.finish(); }
  const std::filesystem::path& run_folder() const { return writer_.run_folder(); }

  std::uint32_t world = no_object;

 private:
  static std::vector<RankInfo> describe(int ranks, int domains, int managers) {
    std::vector<RankInfo> all;
    for (int rank = -domains; rank < ranks; ++rank) {
      const int domain = rank < 0 ? -1 - rank : rank * domains / ranks;
      all.push_back({.rank = rank, .domain = domain, .node = domain, .manager = domain * managers / domains});
    }
    return all;
  }

  TraceWriter writer_;
  std::vector<std::int64_t> now_;
  int domains_;
};

}  // namespace plenum::trace
