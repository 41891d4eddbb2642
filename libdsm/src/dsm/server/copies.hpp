#pragma once

#include "dsm/server/cache.hpp"
#include "dsm/server/faces.hpp"
#include "dsm/server/relays.hpp"
#include "dsm/server/twins.hpp"

#include <memory>
#include <unordered_set>

namespace plenum::dsm {

/// The reader's side of array coherence. A valid copy holds all that its home has made visible, and all of this
/// domain's own writes.
class Copies {
 public:
  Copies(Context& context, ArraySites& sites, Faces& faces)
      : context_(context), sites_(sites), faces_(faces), cache_(context, sites) {}

  /// Applies writes from this domain to its copies, and sends them home.
  void write(const message::Write&);
  void on(Peer from, const message::Open&);
  void on(Peer from, const message::WriteBack&);
  void on(Peer from, const message::Borrow&);
  void on(Peer from, const message::Data&);
  void on(Peer from, const message::Push&);
  void on(Peer from, const message::Invalidate&);
  void on(Peer from, const message::InvalidateAck& ack) { relays_.on(from, ack); }

  void on_departure(int rank);
  /// Call it before the array is freed.
  void forget(const ArraySite&);
  /// Asks for the blocks that waiting requests need, as far as there is room for them to travel.
  void pump();

 private:
  struct Request {
    Peer from;
    message::Open open;
    std::size_t span = 0;       // how far it has been worked through
    std::uint64_t within = 0;   // likewise, in that span
    std::uint64_t missing = 1;  // blocks under way, and 1 until all are asked for
  };
  struct Fetching {
    std::vector<std::shared_ptr<Request>> waiting;
    std::vector<int> borrowers;
    Buffer unseen;  // writes sent after the Fetch
  };
  struct Activity {
    explicit Activity(const ArraySite& site) : twins(site) {}

    std::unordered_map<std::uint64_t, Fetching> fetching;  // each of these blocks has a pin of the server's
    Twins twins;
    std::map<std::pair<int, std::uint64_t>, int> views;  // open for update, by rank and block
    std::unordered_set<std::uint64_t> borrowed;          // last fetched through a relay, so perhaps newer than a Push
  };

  Activity& activity_of(const ArraySite& site) { return activities_.try_emplace(site.id, site).first->second; }
  void write_back(const ArraySite&, int rank, const std::vector<BlockSpan>&, bool closes);
  bool work_on(ArraySite&, const std::shared_ptr<Request>&);
  Fetching& want(ArraySite&, Activity&, std::uint64_t block, BlocksByDomain& wanted);
  void ask_for(const ArraySite&, BlocksByDomain& wanted);
  void count_down(Request&);
  void invalidate(const ArraySite&, std::uint64_t block, int writer);

  Context& context_;
  ArraySites& sites_;
  Faces& faces_;
  Cache cache_;
  Relays relays_{context_};
  std::unordered_map<ObjectId, Activity> activities_;
  std::deque<std::shared_ptr<Request>> requests_;
  std::uint64_t bytes_under_way_ = 0;
};

}  // namespace plenum::dsm
