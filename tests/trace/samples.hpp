#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "trace/read/trace.hpp"

namespace plenum::trace::test {

inline ObjectInfo array_named(const std::string& path, std::uint64_t id) {
  return {.type = ObjectType::array, .id = id, .path = path, .element_bytes = 8, .shape = {64, 32}, .block = {8, 32}};
}

/// `n` events of ranks [0, ranks) on objects [1, objects], whose columns range from constant to full width.
inline std::vector<Event> random_events(std::uint64_t seed, std::size_t n, int ranks, std::uint32_t objects) {
  std::mt19937_64 random(seed);
  const auto draw = [&](unsigned bits) { return bits == 0 ? 0 : random() >> (64 - bits); };
  const unsigned width = random() % 65;
  std::vector<Event> events(n);
  std::int64_t time = 0;
  for (Event& event : events) {
    time += static_cast<std::int64_t>(draw(8));
    event = {.time_ns = time,
             .duration_ns = static_cast<std::int64_t>(draw(width % 20)),
             .rank = static_cast<std::int32_t>(random() % ranks),
             .kind = static_cast<Kind>(random() % kind_count),
             .object = static_cast<std::uint32_t>(1 + random() % objects),
             .offset = draw(width),
             .bytes = draw(width % 12),
             .span = 8,
             .reach = static_cast<Reach>(random() % reach_count),
             .count = static_cast<std::uint32_t>(1 + draw(width % 4)),
             .stride = static_cast<std::int32_t>(draw(width / 2)),
             .task = static_cast<std::int64_t>(draw(width % 7)) - 1,
             .thread = static_cast<std::uint32_t>(draw(width % 3))};
  }
  return events;
}

inline std::vector<Event> scan_all(Trace& trace, const Scan& scan = {}) {
  std::vector<Event> events;
  trace.scan(scan, [&](const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) events.push_back(table.row(i));
    return true;
  });
  return events;
}

inline std::uint64_t count_of(const std::vector<Event>& events) {
  std::uint64_t count = 0;
  for (const Event& event : events) count += event.count;
  return count;
}

/// Counts by path, rank, kind and reach, which do not depend on how objects are numbered.
using Counts = std::map<std::tuple<std::string, int, Kind, Reach>, std::uint64_t>;

template <class Rows>
Counts counts_of(const Rows& rows, const std::vector<ObjectInfo>& objects) {
  Counts counts;
  for (const auto& row : rows) counts[{objects.at(row.object).path, row.rank, row.kind, row.reach}] += row.count;
  return counts;
}

inline Counts counts_of(const Summary& summary) { return counts_of(summary.totals, summary.objects); }

inline void overwrite(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace plenum::trace::test
