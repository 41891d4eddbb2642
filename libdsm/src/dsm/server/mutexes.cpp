#include "dsm/server/mutexes.hpp"

namespace plenum::dsm {
namespace {

/// No rank then takes the cell for more than a moment, and each reports when it lets go.
constexpr std::uint64_t closed_cell = MutexCell::no_writers | MutexCell::no_readers | MutexCell::watched;

/// The most that others may hold while someone holds the mutex in this mode.
detail::LockMode left_beside(detail::LockMode mode) {
  return mode == detail::LockMode::shared ? mode : detail::LockMode::none;
}

}  // namespace

using message::Locked;

std::uint64_t Mutexes::create(const Descriptor& object) {
  const std::vector<int> domains = domains_of(object.stretches);
  const std::size_t position = std::ranges::find(domains, context_.domain) - domains.begin();
  const Peer parent{domains[position == 0 ? 0 : (position - 1) / context_.job.fan_out]};
  const int locals = static_cast<int>(context_.ranks.size());
  Heap::Piece memory(context_.heap, MutexCell::bytes(locals));
  const MutexCell cell(memory.data(), locals);
  Mutex fresh{object.id, parent, std::move(memory), cell, position == 0 ? LockMode::exclusive : LockMode::none};
  Mutex& mutex = mutexes_.emplace(object.id, std::move(fresh)).first->second;
  set_flags(mutex);
  return mutex.memory.offset();
}

void Mutexes::set_flags(Mutex& mutex) {
  LockMode usable = mutex.lost_rank >= 0 ? LockMode::none : mutex.token;
  if (mutex.lost_reader >= 0) usable = std::min(usable, LockMode::shared);
  if (!mutex.lent.empty()) usable = std::min(usable, left_beside(mutex.lent.begin()->second));
  std::uint64_t flags = mutex.queue.empty() ? 0 : closed_cell;
  if (usable != LockMode::exclusive) flags |= MutexCell::no_writers | MutexCell::away;
  if (usable == LockMode::none) flags |= MutexCell::no_readers;
  if (!mutex.queue.empty() && mutex.queue.front().peer.is_server()) flags |= MutexCell::away;
  std::uint64_t seen = mutex.cell.word().load();
  while (!mutex.cell.word().compare_exchange_weak(seen, (seen & MutexCell::owner) | flags)) {
  }
}

/// Whether anyone here or below holds the mutex in a way that rules out `mode`. It calls the token in from children.
Mutexes::Way Mutexes::clear_way(Mutex& mutex, Waiter& waiter, LockMode mode) {
  const bool held_here = mutex.informed >= 0 || (mutex.cell.word() & MutexCell::owner) != 0 ||
                         (mode == LockMode::exclusive && mutex.cell.has_readers());
  if (held_here && waiter.attempt != 0) return Way::refused;
  const bool held_below = !mutex.lent.empty() && mutex.lent.begin()->second > left_beside(mode);
  if (held_below && waiter.recall == 0) {
    waiter.recall = ++serial_;
    const message::Lock recall{mutex.id, mode, waiter.attempt != 0 ? waiter.recall : 0};
    for (const auto& child : mutex.lent) context_.fence.synchronise(child.first, recall);
  }
  return held_here || held_below ? Way::blocked : Way::clear;
}

/// A shared token goes back before an exclusive one is asked for, or two domains could wait for each other's.
Mutexes::Way Mutexes::obtain_token(Mutex& mutex, Waiter& waiter) {
  if (mutex.token != LockMode::none) {
    if (const Way way = clear_way(mutex, waiter, LockMode::exclusive); way != Way::clear) return way;
    give_back(mutex, LockMode::none);
  }
  if (mutex.request == 0) {
    mutex.request = ++serial_;
    const message::Lock request{mutex.id, waiter.mode, waiter.attempt != 0 ? mutex.request : 0};
    context_.fence.synchronise(mutex.parent.domain, request);
  }
  return Way::blocked;
}

void Mutexes::give_back(Mutex& mutex, LockMode kept) {
  mutex.token = std::min(mutex.token, kept);
  context_.fence.synchronise(mutex.parent.domain,
                             message::TokenReturn{mutex.id, mutex.token, std::exchange(mutex.lost_rank, -1),
                                                  std::exchange(mutex.lost_reader, -1)});
  mutex.queue.remove_if(
      [&](const Waiter& other) { return other.peer == mutex.parent && mutex.token <= left_beside(other.mode); });
}

void Mutexes::grant(Mutex& mutex, const Waiter& waiter) {
  if (waiter.mode == LockMode::exclusive && waiter.peer != mutex.parent) {
    mutex.lost_rank = std::max(mutex.lost_rank, std::exchange(mutex.lost_reader, -1));
  }
  // News of a loss travels with the whole token, so that no reader gets in anywhere before someone has been told.
  const LockMode moved = mutex.lost_rank >= 0 ? LockMode::exclusive : waiter.mode;
  if (waiter.peer == mutex.parent) return give_back(mutex, left_beside(moved));
  if (waiter.peer.is_server()) {
    mutex.lent[waiter.peer.domain] = moved;
    context_.fence.synchronise(waiter.peer.domain,
                               message::TokenGrant{mutex.id, moved, std::exchange(mutex.lost_rank, -1)});
    return;
  }
  const int local = context_.job.seats[waiter.peer.rank].local;
  if (mutex.lost_rank >= 0) {
    mutex.informed = waiter.peer.rank;
  } else if (waiter.mode == LockMode::exclusive) {
    mutex.cell.word() |= local + 1;
  } else {
    mutex.cell.add_reader(local);
  }
  context_.post.send(waiter.peer, Locked{mutex.lost_rank >= 0 ? Locked::owner_lost : Locked::granted, mutex.lost_rank});
}

void Mutexes::refuse(const Mutex& mutex, const Waiter& waiter) {
  if (waiter.peer.is_server()) {
    context_.fence.synchronise(waiter.peer.domain, message::TokenRefusal{mutex.id, waiter.attempt});
  } else {
    context_.post.send(waiter.peer, Locked{Locked::busy, -1});
  }
}

void Mutexes::advance(Mutex& mutex) {
  if (!mutex.queue.empty()) mutex.cell.word() |= closed_cell;
  while (!mutex.queue.empty()) {
    Waiter& first = mutex.queue.front();
    const bool lacks_token = first.peer != mutex.parent && mutex.token < first.mode;
    const Way way = lacks_token ? obtain_token(mutex, first) : clear_way(mutex, first, first.mode);
    if (way == Way::blocked) break;
    const Waiter served = first;
    mutex.queue.pop_front();
    way == Way::clear ? grant(mutex, served) : refuse(mutex, served);
  }
  set_flags(mutex);
}

void Mutexes::on(Peer from, const message::Lock& lock) {
  Mutex* mutex = find_in(mutexes_, lock.object);
  if (mutex == nullptr) return;
  if (from == mutex->parent && mutex->token <= left_beside(lock.mode)) return;  // it is on its way back
  const Waiter waiter{from, lock.mode, lock.attempt};
  if (lock.attempt != 0 && (!mutex->queue.empty() || mutex->request != 0)) return refuse(*mutex, waiter);
  mutex->queue.push_back(waiter);
  advance(*mutex);
}

void Mutexes::on(Peer from, const message::Unlocked& unlocked) {
  Mutex& mutex = mutexes_.at(unlocked.object);
  if (mutex.informed == from.rank) mutex.informed = mutex.lost_rank = -1;
  advance(mutex);
}

void Mutexes::on(Peer, const message::TokenGrant& grant) {
  Mutex* mutex = find_in(mutexes_, grant.object);
  if (mutex == nullptr) return;
  mutex->token = grant.mode;
  mutex->request = 0;
  mutex->lost_rank = grant.lost_rank;
  advance(*mutex);
}

void Mutexes::on(Peer from, const message::TokenReturn& back) {
  Mutex* mutex = find_in(mutexes_, back.object);
  if (mutex == nullptr) return;
  if (back.kept == LockMode::none) {
    mutex->lent.erase(from.domain);
  } else {
    mutex->lent[from.domain] = back.kept;
  }
  mutex->lost_rank = std::max(mutex->lost_rank, back.lost_rank);
  mutex->lost_reader = std::max(mutex->lost_reader, back.lost_reader);
  advance(*mutex);
}

/// From the parent for a request, or from a child for a recall. Either was made for the first waiter, if it is still
/// there.
void Mutexes::on(Peer, const message::TokenRefusal& refusal) {
  Mutex* mutex = find_in(mutexes_, refusal.object);
  if (mutex == nullptr) return;
  const bool was_request = mutex->request == refusal.attempt;
  if (was_request) mutex->request = 0;
  if (!mutex->queue.empty()) {
    const Waiter& first = mutex->queue.front();
    if (first.attempt != 0 && (was_request || first.recall == refusal.attempt)) {
      refuse(*mutex, first);
      mutex->queue.pop_front();
    }
  }
  advance(*mutex);
}

void Mutexes::abandon(ObjectId object, int rank) {
  Mutex& mutex = mutexes_.at(object);
  const int local = context_.job.seats[rank].local;
  mutex.queue.remove_if([rank](const Waiter& waiter) { return waiter.peer.rank == rank; });
  const bool leaves_damage = !environment_.scratch(rank).locks_are_clean;
  if (mutex.cell.is_reader(local)) {
    if (leaves_damage) mutex.lost_reader = rank;
    mutex.cell.word() |= closed_cell;
    mutex.cell.remove_readers(local);
  }
  if (mutex.informed == rank) mutex.informed = -1;
  if ((mutex.cell.word() & MutexCell::owner) == static_cast<std::uint64_t>(local) + 1) {
    if (leaves_damage) mutex.lost_rank = rank;
    mutex.cell.word() |= closed_cell;
    mutex.cell.word() &= ~MutexCell::owner;
  }
  advance(mutex);
}

}  // namespace plenum::dsm
