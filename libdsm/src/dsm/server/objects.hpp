#pragma once

#include "dsm/server/copies.hpp"
#include "dsm/server/mutexes.hpp"
#include "dsm/server/names.hpp"
#include "dsm/server/variables.hpp"

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

namespace plenum::dsm {

/// The parts of a server that keep something for each object.
struct Keepers {
  ArraySites& arrays;
  Copies& copies;
  Variables& variables;
  Mutexes& mutexes;
};

/// Objects' lives. The link server counts one reference for each member domain and one for each search that found the
/// object. A domain gives its references back when its last handle goes, and at none the object is freed everywhere.
class Objects {
 public:
  Objects(Context& context, Keepers keepers) : context_(context), keepers_(keepers) {
    spare_memory_ = context.limits.memory;
  }

  void on(Peer from, const message::Attach&);
  void on(Peer from, const message::Publish&);
  void on(Peer from, const message::Cancel&);
  void on(Peer from, const message::Detach&);
  void on(Peer from, const message::Drop&);
  void on(Peer from, const message::Free&);
  void on(Peer from, const message::Refer&);
  void on(Peer from, const message::Lookup&);
  void on(Peer from, const message::Found&);
  void on_departure(int rank);

  std::size_t count() const { return objects_.size(); }
  /// As ServiceHost's.
  const Descriptor* descriptor(ObjectId) const;
  std::vector<std::byte> peek(ObjectId, std::uint64_t offset) const;

 private:
  using ByRank =
      boost::container::flat_map<int, int, std::less<>, boost::container::small_vector<std::pair<int, int>, 2>>;

  struct Object {
    Descriptor descriptor;
    bool is_member = false;  // this domain is one of the group's
    bool is_published = false;
    std::string error{};  // why it has no memory here
    std::uint64_t offset = 0, home_bytes = 0;
    trace::Handle handle{};
    ByRank group_ranks{};          // of this domain's members, by world rank
    ByRank handles{};              // likewise
    std::uint64_t weight = 0;      // the references that this domain holds
    std::uint64_t references = 0;  // at the link server, all of them
  };

  void create(Object&);
  void destroy(ObjectId);
  bool have_all_attached(const Object&) const;
  void let_go(Object&, int rank);

  Context& context_;
  Keepers keepers_;
  Names names_;
  std::unordered_map<ObjectId, Object> objects_;
  std::atomic<std::uint64_t>& spare_memory_ = context_.board.spare_memory;
};

}  // namespace plenum::dsm
