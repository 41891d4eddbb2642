#pragma once

#include "dsm/server/context.hpp"

#include <list>

namespace plenum::dsm {

/// A domain's side of its mutexes. While it has the token and no one waits, ranks lock the cell by themselves. A rank
/// that cannot asks the server, which then closes the cell to newcomers and serves those who asked in order.
class Mutexes {
 public:
  explicit Mutexes(Context& context) : context_(context) {}

  /// Returns the offset of the mutex's cell.
  std::uint64_t create(const Descriptor&);
  void free(ObjectId object) { mutexes_.erase(object); }

  void on(Peer from, const message::Lock&);
  void on(Peer from, const message::Unlocked&);
  void on(Peer from, const message::TokenGrant&);
  void on(Peer from, const message::TokenDenial&);
  void on(Peer from, const message::TokenRevoke&);

  /// Frees what a rank still holds, when it leaves or drops its last handle.
  void abandon(ObjectId, int rank);

 private:
  struct Waiter {
    int rank;
    detail::LockMode mode;
    bool trying;
  };
  struct Mutex {
    ObjectId id;
    int link;
    Heap::Piece memory;
    MutexCell cell;
    detail::LockMode token;
    bool requested = false, revoked = false;
    std::size_t owed = 0;  // waiters to serve before a revoked token goes back
    int lost_rank = -1;
    std::list<Waiter> queue{};

    bool is_held() const { return (cell.word() & MutexCell::owner) != 0 || cell.has_readers(); }
  };

  void advance(Mutex&);
  bool serve(Mutex&, const Waiter&);
  void give_back(Mutex&);
  void answer(int rank, message::Locked::Outcome, int lost_rank = -1);
  static void close_cell(Mutex&);
  static void set_flags(Mutex&);

  Context& context_;
  std::unordered_map<ObjectId, Mutex> mutexes_;
};

}  // namespace plenum::dsm
