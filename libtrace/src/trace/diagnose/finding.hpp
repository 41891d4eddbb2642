#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/event.hpp"
#include "trace/sources/source_lines.hpp"

namespace plenum::trace {

enum class Fault : std::uint8_t {
  ping_pong,
  false_sharing,
  hot_spot,
  lock_contention,
  bad_grouping,
  imbalance,
  straggler,
  bad_layout,
  fine_grained,
  mpi_wait
};
std::string_view name_of(Fault fault);

/// One thing to fix. In its texts, code and names stand between backquotes.
struct Finding {
  Fault fault = Fault::ping_pong;
  std::uint32_t object = no_object;
  std::vector<int> ranks{};
  double cost_seconds = 0;  // by how much it lengthens the run
  bool estimated = false;   // the cost comes mostly from the network model
  std::string summary{};
  std::vector<std::string> evidence{};
  std::string advice{};
  std::vector<std::uint64_t> block{};              // the block shape to use, for false sharing
  std::vector<std::vector<int>> groups{};          // the grouping that the accesses suggest
  std::vector<std::vector<std::uint64_t>> cuts{};  // the layout that they suggest, in the program's order of dimensions
  SiteWeights sites{};                             // who is to blame, if not simply the object's heaviest users
  std::vector<std::string> where{};                // the same as source lines, the weightiest first
};

/// What a trace could not time is costed on this network. The defaults are those of TCP on 10 Gbit/s Ethernet.
struct Network {
  double round_trip_seconds = 25e-6;
  double bytes_per_second = 1e9;
  double seconds_per_write = 1e-7;  // to pack and apply one call of a batch
  bool round_trip_given = false;    // if not, a run in several domains may show that it is longer
};

enum class Pastime : std::uint8_t { computing, data, locks, collectives, pool, mpi };
inline constexpr std::size_t pastime_count = 6;
std::string_view name_of(Pastime pastime);

/// Where the compute ranks' time went. Seconds are means over the ranks.
struct TimeAccount {
  struct Place {
    std::string where, object;
    double seconds = 0;
  };
  struct Share {
    double seconds = 0, share = 0;
    bool unexplained = false;     // it is waiting, above a tenth, and no finding accounts for it
    std::vector<Place> places{};  // those with the most of it
  };

  std::array<Share, pastime_count> shares{};
  std::vector<int> lost_workers;
  std::uint64_t redone_tasks = 0, copied_tasks = 0;
  std::vector<std::string> headlines;  // all that a reader must not miss, as sentences
};

struct Diagnosis {
  TimeAccount time;
  std::vector<Finding> findings;  // the costliest first
  std::vector<std::string> notes;
};

}  // namespace plenum::trace
