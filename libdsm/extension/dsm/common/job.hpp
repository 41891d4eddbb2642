#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace plenum::dsm {

using Clock = std::chrono::steady_clock;

/// Unique in the job, and never 0: the creator's world rank in the high half, and its count in the low half.
using ObjectId = std::uint64_t;

/// One end of a conversation: a compute rank, by its rank in the world group, or a domain's server.
struct Peer {
  static constexpr int server = -1;
  int domain = 0;
  int rank = server;
  std::uint32_t request = 0;  ///< the one of the rank's that is being answered, if any

  bool is_server() const { return rank == server; }
  friend bool operator==(const Peer& a, const Peer& b) { return a.domain == b.domain && a.rank == b.rank; }
};

/// How a compute rank left: by closing, by an exception, or by dying or falling silent under `survive`.
enum class Departure : std::uint8_t { none, closed, failed, lost };
constexpr Departure last_of(Departure /*tag*/) { return Departure::lost; }

/// Where a compute rank runs. Nodes, NUMA nodes and domains are numbered over the whole job.
struct Seat {
  int domain = 0, node = 0, numa = 0;
  int local = 0;  ///< its position among its domain's compute ranks
};

/// The process that a domain's server runs in.
struct ServerProcess {
  int process = 0;  ///< its rank in the communicator that the runtime was given
  int rank = -1;    ///< in the world group, if it also computes
};

/// What every rank and server knows of the job. It never changes.
struct Job {
  std::vector<Seat> seats;  ///< by rank in the world group
  int domains = 1;
  bool survive = false;
  std::chrono::nanoseconds lease = std::chrono::seconds(10);
  /// The most children of a server in the trees that spread a mutex's token and copies of a block.
  std::size_t fan_out = 32;
  std::vector<ServerProcess> hosts{};  ///< by domain
  bool invites = false;                ///< guests may come unasked, to the server of rank 0

  int ranks() const { return static_cast<int>(seats.size()); }
  /// Guests (port/guest.hpp) are numbered after the ranks.
  int guest(int domain, int serial) const { return ranks() + domain + serial * domains; }
  bool is_guest(int rank) const { return rank >= ranks(); }
  Peer peer(int rank) const { return {is_guest(rank) ? (rank - ranks()) % domains : seats[rank].domain, rank}; }
};

}  // namespace plenum::dsm
