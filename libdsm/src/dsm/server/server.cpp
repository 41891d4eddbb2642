#include "dsm/server/server.hpp"

namespace plenum::dsm {
namespace {

template <class Part, class M>
void offer(Part& part, Peer from, const M& message) {
  if constexpr (requires { part.on(from, message); }) part.on(from, message);
}

}  // namespace

Server::Server(const Job& job, int domain, Segment& segment, std::uint64_t heap_begin, Board& board, Limits limits,
               Environment& environment)
    : context_(job, domain, segment, heap_begin, board, limits),
      mutexes_(context_, environment),
      membership_(context_, environment, losses_),
      services_(context_, environment, homes_, copies_, objects_) {}

void Server::on(Peer from, const message::Sync& sync) {
  if (!sync.fence) return static_cast<void>(context_.post.send(from, message::Done{}));
  context_.fence.when_settled([this, from] { context_.post.send(from, message::Done{}); });
}

void Server::on(Peer from, const message::Write& write) {
  if (write.home != context_.domain) return copies_.write(write);
  homes_.write(from.domain, write.object, write.ops);
  if (from.is_server()) context_.fence.acknowledge(from, message::WriteAck{});
}

void Server::on(Peer, message::Depart depart) {
  if (context_.has_left(depart.rank)) return;
  if (context_.job.is_guest(depart.rank)) {
    context_.departed_guests.insert(depart.rank);
    objects_.on_departure(depart.rank);
    stalls_.on_guest_departure();
    return services_.on_guest_departure(depart);
  }
  const bool is_local = context_.job.seats.at(depart.rank).domain == context_.domain;
  if (is_local && depart.how == Departure::lost)
    depart.progress = losses_.progress(depart.rank, meetings_.groups_of(depart.rank));
  membership_.note(depart);
  if (is_local) {
    if (depart.how == Departure::lost) {
      homes_.invalidate_everything();
      variables_.on_loss();
      context_.recorder.instant(trace::Kind::worker_lost, {}, {.peer = depart.rank});
    }
    copies_.on_departure(depart.rank);
    meetings_.on_departure(depart.rank, depart.how);
    objects_.on_departure(depart.rank);
    faces_.on_departure(depart.rank);
  }
  services_.on_departure(depart);
  stalls_.on_departure(depart.how);
  if (is_local) membership_.tell_others(depart);
}

/// Each message goes to the part that has an `on` for it.
template <class M>
void Server::handle(Peer from, const Envelope& envelope) {
  const M message = unseal<M>(envelope);
  if constexpr (requires { on(from, message); }) {
    on(from, message);
  } else {
    std::apply([&](auto&... parts) { (offer(parts, from, message), ...); },
               std::tie(context_.fence, homes_, copies_, faces_, windows_, variables_, mutexes_, objects_, meetings_,
                        losses_, membership_, services_, stalls_));
  }
}

void Server::dispatch(Peer source, const Envelope& envelope) {
  if (const int rank = envelope.header.to; rank != Peer::server) {
    Buffer& stream = context_.post.stream_to({context_.domain, rank});
    pack(stream, envelope.header);
    stream.append(envelope.body);
    return;
  }
  using Handler = void (Server::*)(Peer, const Envelope&);
  static constexpr auto handlers = []<class... M>(std::tuple<M...>*) {
    return std::array<Handler, sizeof...(M)>{&Server::handle<M>...};
  }(static_cast<message::All*>(nullptr));
  if (source.is_server()) source.rank = envelope.header.from;
  source.request = envelope.header.request;
  require(envelope.header.tag < handlers.size(), "a message is of no known kind");
  (this->*handlers[envelope.header.tag])(source, envelope);
}

/// Does all that needs no other process, so that the next message finds the last one's work complete.
void Server::catch_up() {
  for (context_.fence.advance(); !context_.post.to_self.empty(); context_.fence.advance()) {
    from_self_.stream().swap(context_.post.to_self);
    while (const auto envelope = from_self_.next()) dispatch({context_.domain}, *envelope);
  }
}

void Server::begin_batch(Clock::time_point now) {
  // A rank that finds a block without sharers must then find this set, if the invalidations are still under way.
  if (context_.job.domains > 1) context_.board.unsettled = true;
  services_.tick(now);
  catch_up();
}

void Server::receive(Peer source, const Envelope& envelope) {
  dispatch(source, envelope);
  catch_up();
}

void Server::depart(const message::Depart& depart) {
  on({context_.domain}, depart);
  catch_up();
}

Clock::time_point Server::end_batch(Clock::time_point now, detail::FunctionRef<void(Peer, Buffer&)> deliver) {
  const bool silent = membership_.said_goodbye();
  const auto drain = [&] {
    context_.post.drain([&](Peer to, Buffer& stream) {
      if (context_.job.is_guest(to.rank)) return services_.to_guest(to.rank, stream);
      if (to.is_server() ? !silent : !context_.has_left(to.rank)) deliver(to, stream);
    });
  };
  if (context_.post.is_only_for_a_server()) drain();  // a request or its answer, which need not wait for the rest
  const auto tick = [&] { return std::min(services_.tick(now), stalls_.tick(now)); };
  Clock::time_point next = tick();
  for (context_.fence.advance(); !context_.post.to_self.empty(); context_.fence.advance()) {
    catch_up();
    next = tick();
  }
  next = std::min(next, membership_.tick(now));
  if (services_.finished()) membership_.try_to_finish();
  if (context_.job.domains > 1 && context_.fence.settled()) context_.board.unsettled = false;
  drain();
  return next;
}

}  // namespace plenum::dsm
