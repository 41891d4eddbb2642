#pragma once

#include "dsm/array/elements.hpp"
#include "dsm/memory/heap.hpp"
#include "dsm/protocol/cells.hpp"
#include "dsm/server/fence.hpp"
#include "dsm/server/post.hpp"
#include "trace/record/recorder.hpp"

#include <bit>
#include <unordered_set>

namespace plenum::dsm {

struct Limits {
  std::uint64_t memory = 0;  ///< for the homes and copies of one domain
  std::uint64_t cache = 0;   ///< for its copies
  unsigned processors = 1;   ///< of its machine
};

/// What the parts of one server share.
struct Context {
  Context(const Job& whole_job, int own_domain, Segment& segment, std::uint64_t heap_begin, Board& own_board,
          Limits own_limits)
      : job(whole_job), domain(own_domain), limits(own_limits), board(own_board), heap(segment, heap_begin) {
    for (int rank = 0; rank < job.ranks(); ++rank) {
      if (job.seats[rank].domain == domain) ranks.push_back(rank);
    }
    // A rank that may die or freeze, while the others go on, must never hold a lock.
    board.zones = job.survive ? 0 : std::clamp<std::size_t>(std::bit_ceil(4 * limits.processors), 16, Zones::most);
  }

  bool is_local_rank(Peer peer) const { return peer.domain == domain && !peer.is_server(); }
  bool has_left(int rank) const { return departures.contains(rank) || departed_guests.contains(rank); }

  const Job& job;
  const int domain;
  const Limits limits;
  Board& board;
  Heap heap;
  Post post{job, domain};
  Fence fence{post, domain, job.domains};
  trace::Recorder recorder;
  std::vector<int> ranks;                         ///< this domain's, by local number
  std::unordered_map<int, Departure> departures;  ///< of any rank
  std::unordered_set<int> departed_guests;
  std::uint64_t face_bytes = 0;          ///< which the cache leaves to the faces
  std::string remedies = "survivors()";  ///< what makes up for a lost rank, in users' words
};

/// The entry of a map with this key, or null. Messages about a freed object can still be under way.
template <class Map>
auto* find_in(Map& map, const typename Map::key_type& key) {
  const auto entry = map.find(key);
  return entry == map.end() ? nullptr : &entry->second;
}

}  // namespace plenum::dsm
