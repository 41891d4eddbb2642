#include "mpi/call.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace plenum::mpi {

using trace::Kind;
using trace::Tie;

/// A subscription, and the requests that were made under it.
struct Audience {
  explicit Audience(const trace::MpiSubscription& of) : listener(of.listener), wants_order(of.wants_order) {
    const std::shared_ptr<Party> world = party_of(MPI_Comm_f2c(of.world));
    ranks.assign(std::ranges::max(world->members) + 1, trace::no_peer);
    for (std::size_t rank = 0; rank < world->members.size(); ++rank) {
      if (world->members[rank] >= 0) ranks[world->members[rank]] = static_cast<std::int32_t>(rank);
    }
    self = world->rank;
  }

  /// As the trace numbers it.
  std::int32_t rank_of(const Party& party, int member) const {
    if (member < 0 || std::cmp_greater_equal(member, party.members.size())) return trace::no_peer;
    const int in_world = party.members[member];
    return in_world >= 0 && std::cmp_less(in_world, ranks.size()) ? ranks[in_world] : trace::no_peer;
  }
  static auto place_of(const Pending& receive, int source, int tag) {
    return std::tuple(receive.party->id, source, tag, receive.serial);
  }

  const std::shared_ptr<trace::MpiListener> listener;
  const bool wants_order;
  std::vector<std::int32_t> ranks;  // by those of MPI_COMM_WORLD
  std::int32_t self = 0;
  std::atomic<std::uint64_t> serials = 0;

  std::mutex mutex;  // over the rest
  std::unordered_map<MPI_Request, Pending> requests;
  std::set<std::tuple<std::uint64_t, int, int, std::uint64_t>> receives;  // under way, by place_of()
};

namespace {

/// MPI's calls take no context, so a process has one of these. It is never destroyed, since exit handlers call MPI too.
struct Switchboard {
  std::atomic<bool (*)()> is_own_call = nullptr;  // null while nobody listens
  std::mutex mutex;
  std::vector<std::shared_ptr<Audience>> audiences;
};
Switchboard& switchboard() {
  static Switchboard& board = *new Switchboard;
  return board;
}

[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_in_call = false;

}  // namespace

std::uint64_t bytes_in(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0 && type != MPI_DATATYPE_NULL) MPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(size) * static_cast<std::uint64_t>(count);
}

Pending message(MpiRole role, MPI_Comm comm, int peer, int tag, int count, MPI_Datatype type) {
  return {.party = party_of(comm), .role = role, .peer = peer, .tag = tag, .bytes = bytes_in(count, type)};
}

Call::Call(const char* name) : is_outermost_(!std::exchange(is_in_call, true)) {
  Switchboard& board = switchboard();
  const auto is_own = board.is_own_call.load(std::memory_order_acquire);
  if (is_own == nullptr || !is_outermost_ || is_own()) return;
  shown_.name = name;
  const std::scoped_lock lock(board.mutex);
  if (!board.audiences.empty()) audience_ = board.audiences.back();
}

Call::~Call() {
  if (start_) audience_->listener->end(*start_, shown_);
  is_in_call = !is_outermost_;
}

void Call::time() { start_ = audience_->listener->begin(); }

/// A call that does several things is shown as the one that is likeliest to wait.
void Call::show(MpiRole role, std::int32_t peer, std::uint64_t bytes) {
  shown_.bytes += bytes;
  if (role >= shown_.role) std::tie(shown_.role, shown_.peer) = std::pair(role, peer);
}

Pending Call::start(Pending operation) {
  if (!operation.party) return operation;
  operation.serial = ++audience_->serials;
  if (operation.role == MpiRole::receive) {
    if (!audience_->wants_order) return operation;
    const std::scoped_lock lock(audience_->mutex);
    audience_->receives.insert(Audience::place_of(operation, operation.peer, operation.tag));
    return operation;
  }
  const std::int32_t to = audience_->rank_of(*operation.party, operation.peer);
  show(MpiRole::send, to, std::exchange(operation.bytes, 0));
  if (audience_->wants_order && to != trace::no_peer) {
    audience_->listener->order(Kind::release, Tie::message,
                               mixed({audience_->self, to, operation.tag}, operation.party->id), 0, 0);
  }
  return operation;
}

Pending Call::join(MPI_Comm comm, Flow flow, int root, std::uint64_t bytes) {
  Pending operation{.party = party_of(comm), .role = MpiRole::collective};
  show(MpiRole::collective, trace::no_peer, bytes);
  if (!audience_->wants_order || !operation.party || operation.party->is_inter) return operation;
  Party& party = *operation.party;
  const std::uint64_t id = mixed({static_cast<std::int64_t>(++party.collectives)}, party.id);
  const bool has_root = flow == Flow::from_root || flow == Flow::to_root, is_root = party.rank == root;
  if (flow == Flow::none || (has_root && audience_->rank_of(party, root) == trace::no_peer)) return operation;
  std::uint64_t traced = 0;
  for (int member = 0; std::cmp_less(member, party.members.size()); ++member)
    traced += audience_->rank_of(party, member) != trace::no_peer ? 1 : 0;
  if (!has_root || is_root == (flow == Flow::from_root))
    audience_->listener->order(Kind::release, Tie::collective, id, 0, 0);
  if (!has_root) operation.round = {id, flow == Flow::all ? traced : 0, traced};
  if (flow == Flow::from_root && !is_root) operation.round = {id, 1, traced - 1};
  if (flow == Flow::to_root && is_root) operation.round = {id, traced - 1, 1};
  return operation;
}

void Call::finish(const Pending& operation, const MPI_Status& status) {
  if (!operation.party) return;
  if (operation.role != MpiRole::receive) {
    const bool is_send = operation.role == MpiRole::send;
    show(operation.role, is_send ? audience_->rank_of(*operation.party, operation.peer) : trace::no_peer, 0);
    if (const auto& round = operation.round)
      audience_->listener->order(Kind::acquire, Tie::collective, round->id, round->senders, round->hearers);
    return;
  }
  int cancelled = 0;
  MPI_Count bytes = 0;
  MPI_Test_cancelled(&status, &cancelled);
  const std::int32_t from = cancelled != 0 ? trace::no_peer : audience_->rank_of(*operation.party, status.MPI_SOURCE);
  if (from != trace::no_peer) MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  show(MpiRole::receive, from, std::max<MPI_Count>(bytes, 0));
  if (!audience_->wants_order) return;
  std::unique_lock lock(audience_->mutex);
  auto& receives = audience_->receives;
  receives.erase(Audience::place_of(operation, operation.peer, operation.tag));
  // Like receives that were posted earlier have got the earlier messages.
  const auto earlier = [&](int source, int tag) {
    return std::distance(receives.lower_bound({operation.party->id, source, tag, 0}),
                         receives.lower_bound(Audience::place_of(operation, source, tag)));
  };
  const auto overtaken = earlier(status.MPI_SOURCE, status.MPI_TAG);
  const auto perhaps_overtaken = earlier(MPI_ANY_SOURCE, status.MPI_TAG) + earlier(status.MPI_SOURCE, MPI_ANY_TAG) +
                                 earlier(MPI_ANY_SOURCE, MPI_ANY_TAG);
  lock.unlock();
  if (from == trace::no_peer) return;
  audience_->listener->order(Kind::acquire, Tie::message,
                             mixed({from, audience_->self, status.MPI_TAG}, operation.party->id), overtaken,
                             perhaps_overtaken);
}

void Call::remember(MPI_Request request, Pending operation) {
  const std::scoped_lock lock(audience_->mutex);
  audience_->requests.insert_or_assign(request, std::move(operation));
}

void Call::restart(MPI_Request request) {
  std::unique_lock lock(audience_->mutex);
  const auto known = audience_->requests.find(request);
  if (known == audience_->requests.end()) return;
  Pending& operation = known->second;
  lock.unlock();
  operation.serial = start(operation).serial;
}

void Call::forget(MPI_Request request) {
  const std::scoped_lock lock(audience_->mutex);
  const auto known = audience_->requests.extract(request);
  if (known && known.mapped().party)
    audience_->receives.erase(Audience::place_of(known.mapped(), known.mapped().peer, known.mapped().tag));
}

void Call::finish(MPI_Request request, const MPI_Status& status) {
  std::unique_lock lock(audience_->mutex);
  const auto known = audience_->requests.find(request);
  if (known == audience_->requests.end()) return;
  const Pending operation = known->second;
  known->second.serial = 0;
  if (!operation.is_persistent) audience_->requests.erase(known);
  lock.unlock();
  if (!operation.is_persistent || operation.serial != 0) finish(operation, status);
}

}  // namespace plenum::mpi

void plenum_mpi_subscribe(const plenum::trace::MpiSubscription* subscription, bool begins) {
  using namespace plenum::mpi;
  Switchboard& board = switchboard();
  const auto fresh = begins ? std::make_shared<Audience>(*subscription) : nullptr;
  const std::scoped_lock lock(board.mutex);
  std::erase_if(board.audiences, [&](const auto& audience) { return audience->listener == subscription->listener; });
  if (fresh) board.audiences.push_back(fresh);
  board.is_own_call = board.audiences.empty() ? nullptr : subscription->is_own_call;
}
