#pragma once

#include "dsm/server/context.hpp"
#include "dsm/server/environment.hpp"

#include <list>
#include <map>

namespace plenum::dsm {

/// A server's side of mutexes. While a domain has the token and no one waits, its ranks lock the cell by themselves.
/// A rank that cannot asks the server, which then closes the cell to newcomers and serves those who asked in order.
///
/// The group's domains form a tree under the link server, and the token moves along its edges, so no server hears from
/// more than a few others. A child that wants the token queues like a rank, and so does a parent that wants it back.
class Mutexes {
 public:
  Mutexes(Context& context, Environment& environment) : context_(context), environment_(environment) {}

  /// Returns the offset of the mutex's cell.
  std::uint64_t create(const Descriptor&);
  void free(ObjectId object) { mutexes_.erase(object); }

  void on(Peer from, const message::Lock&);
  void on(Peer from, const message::Unlocked&);
  void on(Peer from, const message::TokenGrant&);
  void on(Peer from, const message::TokenReturn&);
  void on(Peer from, const message::TokenRefusal&);

  /// Frees what a rank still holds, when it leaves or drops its last handle.
  void abandon(ObjectId, int rank);

 private:
  using LockMode = detail::LockMode;

  struct Waiter {
    Peer peer;
    LockMode mode;
    std::uint64_t attempt;     // not 0 if it would rather be refused than wait
    std::uint64_t recall = 0;  // set once the children have been asked for the token on its behalf
  };
  struct Mutex {
    ObjectId id;
    Peer parent;  // the link server's is itself
    Heap::Piece memory;
    MutexCell cell;
    LockMode token;
    std::map<int, LockMode> lent{};  // to children
    std::uint64_t request = 0;       // to the parent, and not answered yet
    int lost_rank = -1;
    int lost_reader = -1;  // only the next exclusive locker is told of it, since other readers may be inside
    int informed = -1;     // a rank that is being told of the loss; if it dies too, the next one is told
    std::list<Waiter> queue{};
  };
  enum class Way : std::uint8_t { clear, blocked, refused };

  void advance(Mutex&);
  Way clear_way(Mutex&, Waiter&, LockMode);
  Way obtain_token(Mutex&, Waiter&);
  void grant(Mutex&, const Waiter&);
  void refuse(const Mutex&, const Waiter&);
  void give_back(Mutex&, LockMode kept);
  static void set_flags(Mutex&);

  Context& context_;
  Environment& environment_;
  std::unordered_map<ObjectId, Mutex> mutexes_;
  std::uint64_t serial_ = 0;
};

}  // namespace plenum::dsm
