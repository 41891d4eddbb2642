#pragma once

#include <array>
#include <cstdint>

#include "trace/store/layout.hpp"
#include "trace/store/packing.hpp"

/// The names in a sealed file, listed once for the writer and the reader. docs/trace-format.md describes them.
namespace plenum::trace::schema {

/// Calls visit(name, value) for each root attribute but format_version.
void attributes(MaybeConst<Segment> auto& segment, auto&& visit) {
  auto& run = segment.summary.run;
  visit("run", run.name);
  visit("program", run.program);
  visit("start_unix_ns", run.start_unix_ns);
  visit("mode", run.mode);
  visit("sample_interval_ns", run.sample_interval_ns);
  visit("managers", run.managers);
  visit("filters", run.filters);
  visit("manager", segment.manager);
  visit("sequence", segment.sequence);
  visit("last", segment.last);
  visit("rows", segment.summary.rows);
  visit("dropped", segment.summary.dropped);
  visit("end_ns", segment.summary.end_ns);
}

// Each calls visit(dataset's name, pointer to member) for the columns of one table.
void columns(const std::vector<ObjectInfo>&, auto&& visit) {
  visit("type", &ObjectInfo::type);
  visit("id", &ObjectInfo::id);
  visit("path", &ObjectInfo::path);
  visit("group", &ObjectInfo::group);
  visit("element_bytes", &ObjectInfo::element_bytes);
  visit("shape", &ObjectInfo::shape);
  visit("block", &ObjectInfo::block);
  visit("home", &ObjectInfo::home);
  visit("members", &ObjectInfo::members);
  visit("cuts", &ObjectInfo::cuts);
  visit("reversed", &ObjectInfo::reversed);
}

void columns(const std::vector<RankInfo>&, auto&& visit) {
  visit("rank", &RankInfo::rank);
  visit("domain", &RankInfo::domain);
  visit("node", &RankInfo::node);
  visit("manager", &RankInfo::manager);
  visit("host", &RankInfo::host);
  visit("clock_offset_ns", &RankInfo::clock_offset_ns);
  visit("stalled_ns", &RankInfo::stalled_ns);
  visit("lost", &RankInfo::lost);
  visit("closed", &RankInfo::closed);
  visit("threads", &RankInfo::threads);
}

void columns(const std::vector<Total>&, auto&& visit) {
  visit("object", &Total::object);
  visit("rank", &Total::rank);
  visit("kind", &Total::kind);
  visit("reach", &Total::reach);
  visit("count", &Total::count);
  visit("bytes", &Total::bytes);
  visit("duration_ns", &Total::duration_ns);
}

void columns(const std::vector<PageTimes>&, auto&& visit) {
  visit("first_ns", &PageTimes::first_ns);
  visit("last_ns", &PageTimes::last_ns);
}

/// Calls visit(group's name, rows) for each table but the events.
void tables(MaybeConst<Segment> auto& segment, auto& pages, auto&& visit) {
  visit("objects", segment.summary.objects);
  visit("ranks", segment.summary.ranks);
  visit("summary", segment.summary.totals);
  visit("pages", pages);
}

/// Follows the HDF5 data, where HDF5 does not look. Its oldest format, which every reader knows, has no checksums.
struct Seal {
  std::array<char, 8> signature{'P', 'L', 'E', 'N', 'U', 'M', 'T', 'R'};
  std::uint32_t version = format_version;
  std::uint32_t checksum = 0;  // CRC-32 of all that precedes the seal
};

}  // namespace plenum::trace::schema
