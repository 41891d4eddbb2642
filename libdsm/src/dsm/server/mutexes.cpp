#include "dsm/server/mutexes.hpp"

namespace plenum::dsm {

using detail::LockMode;
using message::Locked;

std::uint64_t Mutexes::create(const Descriptor& object) {
  const int locals = static_cast<int>(context_.ranks.size());
  const Heap::Piece memory(context_.heap, MutexCell::bytes(locals));
  const LockMode token = object.link() == context_.domain ? LockMode::exclusive : LockMode::none;
  Mutex mutex{object.id, object.link(), memory, MutexCell(memory.data(), locals), token};
  set_flags(mutexes_.emplace(object.id, std::move(mutex)).first->second);
  return memory.offset();
}

/// After this no rank takes the cell for more than a moment, and each reports when it lets go.
void Mutexes::close_cell(Mutex& mutex) {
  mutex.cell.word() |= MutexCell::no_writers | MutexCell::no_readers | MutexCell::watched;
}

void Mutexes::set_flags(Mutex& mutex) {
  std::uint64_t flags = 0;
  if (!mutex.queue.empty() || mutex.revoked)
    flags |= MutexCell::no_writers | MutexCell::no_readers | MutexCell::watched;
  if (mutex.token != LockMode::exclusive || mutex.lost_rank >= 0) flags |= MutexCell::no_writers | MutexCell::away;
  if (mutex.token == LockMode::none || mutex.lost_rank >= 0) flags |= MutexCell::no_readers;
  if (mutex.revoked) flags |= MutexCell::away;
  std::uint64_t seen = mutex.cell.word().load();
  while (!mutex.cell.word().compare_exchange_weak(seen, (seen & MutexCell::owner) | flags)) {
  }
}

void Mutexes::answer(int rank, Locked::Outcome outcome, int lost_rank) {
  context_.post.send({context_.domain, rank}, Locked{outcome, lost_rank});
}

/// Answers a waiter if it can. The cell is closed.
bool Mutexes::serve(Mutex& mutex, const Waiter& waiter) {
  if (mutex.token < waiter.mode) return false;
  if (mutex.lost_rank >= 0) {
    answer(waiter.rank, Locked::owner_lost, std::exchange(mutex.lost_rank, -1));
    return true;
  }
  const int local = context_.job.seats[waiter.rank].local;
  if (waiter.mode == LockMode::exclusive) {
    if (mutex.is_held()) return false;
    mutex.cell.word() |= local + 1;
  } else {
    if ((mutex.cell.word() & MutexCell::owner) != 0) return false;
    mutex.cell.add_reader(local);
  }
  answer(waiter.rank, Locked::granted);
  return true;
}

void Mutexes::give_back(Mutex& mutex) {
  mutex.token = LockMode::none;
  mutex.revoked = false;
  context_.fence.synchronise(mutex.link, message::TokenReturn{mutex.id, std::exchange(mutex.lost_rank, -1)});
}

void Mutexes::advance(Mutex& mutex) {
  if (mutex.revoked || !mutex.queue.empty()) close_cell(mutex);
  const auto may_serve = [&] { return !mutex.queue.empty() && (!mutex.revoked || mutex.owed > 0); };
  while (may_serve() && serve(mutex, mutex.queue.front())) {
    mutex.queue.pop_front();
    if (mutex.owed > 0) --mutex.owed;
  }
  const bool needs_more = !mutex.queue.empty() && mutex.token < mutex.queue.front().mode;
  const bool is_due = needs_more || (mutex.revoked && !may_serve());
  if (mutex.token != LockMode::none && is_due && !mutex.is_held()) give_back(mutex);
  if (mutex.token == LockMode::none && !mutex.queue.empty() && !std::exchange(mutex.requested, true)) {
    const Waiter& first = mutex.queue.front();
    context_.fence.synchronise(mutex.link, message::TokenRequest{mutex.id, first.mode, first.trying});
  }
  set_flags(mutex);
}

void Mutexes::on(Peer from, const message::Lock& lock) {
  Mutex& mutex = mutexes_.at(lock.object);
  const Waiter waiter{from.rank, lock.mode, lock.trying};
  if (!lock.trying) {
    mutex.queue.push_back(waiter);
  } else if (!mutex.queue.empty() || mutex.revoked || mutex.requested) {
    answer(from.rank, Locked::busy);
  } else {
    close_cell(mutex);
    if (mutex.token < lock.mode && !mutex.is_held()) {
      mutex.queue.push_back(waiter);
    } else if (!serve(mutex, waiter)) {
      answer(from.rank, Locked::busy);
    }
  }
  advance(mutex);
}

void Mutexes::on(Peer, const message::Unlocked& unlocked) { advance(mutexes_.at(unlocked.object)); }

void Mutexes::on(Peer, const message::TokenGrant& grant) {
  Mutex* mutex = find_in(mutexes_, grant.object);
  if (mutex == nullptr) return;
  mutex->token = grant.mode;
  mutex->requested = false;
  mutex->owed = mutex->queue.size();
  mutex->lost_rank = grant.lost_rank;
  advance(*mutex);
}

void Mutexes::on(Peer, const message::TokenDenial& denial) {
  Mutex* mutex = find_in(mutexes_, denial.object);
  if (mutex == nullptr) return;
  mutex->requested = false;
  if (!mutex->queue.empty() && mutex->queue.front().trying) {
    answer(mutex->queue.front().rank, Locked::busy);
    mutex->queue.pop_front();
  }
  advance(*mutex);
}

void Mutexes::on(Peer, const message::TokenRevoke& revoke) {
  Mutex* mutex = find_in(mutexes_, revoke.object);
  if (mutex == nullptr || mutex->token == LockMode::none) return;  // it is on its way back
  close_cell(*mutex);
  if (revoke.attempt == 0) {
    mutex->revoked = true;
  } else if (mutex->is_held() || !mutex->queue.empty()) {
    context_.fence.synchronise(mutex->link, message::TokenBusy{mutex->id, revoke.attempt});
  } else {
    give_back(*mutex);
  }
  advance(*mutex);
}

void Mutexes::abandon(ObjectId object, int rank) {
  Mutex& mutex = mutexes_.at(object);
  const int local = context_.job.seats[rank].local;
  mutex.queue.remove_if([rank](const Waiter& waiter) { return waiter.rank == rank; });
  mutex.cell.remove_reader(local);
  if ((mutex.cell.word() & MutexCell::owner) == static_cast<std::uint64_t>(local) + 1) {
    mutex.lost_rank = rank;
    close_cell(mutex);
    mutex.cell.word() &= ~MutexCell::owner;
  }
  advance(mutex);
}

}  // namespace plenum::dsm
