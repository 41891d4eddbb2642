#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace/model/event.hpp"

namespace plenum::trace {

enum class Fault : std::uint8_t {
  ping_pong,
  false_sharing,
  hot_spot,
  lock_contention,
  bad_grouping,
  imbalance,
  straggler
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
  std::vector<std::uint64_t> block{};      // the block shape to use, for false sharing
  std::vector<std::vector<int>> groups{};  // the grouping that the accesses suggest
};

/// What a trace could not time is costed on this network. The defaults are those of TCP on 10 Gbit/s Ethernet.
struct Network {
  double round_trip_seconds = 25e-6;
  double bytes_per_second = 1e9;
  double seconds_per_write = 1e-7;  // to pack and apply one call of a batch
  bool round_trip_given = false;    // if not, a run in several domains may show that it is longer
};

struct Diagnosis {
  std::vector<Finding> findings;  // the costliest first
  std::vector<std::string> notes;
};

}  // namespace plenum::trace
