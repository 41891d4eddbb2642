#include "dsm/runtime/transport.hpp"

#include <new>

namespace plenum::dsm {
namespace {

/// No sign of life gets past a piece, on the wire or inside MPI, so each must take far less than a lease.
/// The receiver deals with the messages in one piece before it makes room for the next.
constexpr std::size_t largest_piece = std::size_t{8} << 20;
/// Beyond a few, sends to a slow peer hold up those to others.
constexpr int most_sends_per_peer = 8;
constexpr std::size_t most_spare_sends = 10;

/// A few small pieces can wait in the network for a peer that computes, whereas one large one needs its answer first.
std::size_t piece_for(std::size_t bytes) {
  constexpr std::size_t eager = std::size_t{63} << 10;
  return bytes <= 4 * eager ? eager : largest_piece;
}

}  // namespace

Transport::Transport(Communicator servers) : servers_(std::move(servers)) {
  check_mpi(MPI_Comm_set_errhandler(servers_.get(), MPI_ERRORS_RETURN));
  int level = 0;
  check_mpi(MPI_Query_thread(&level));
  beats_ = level >= MPI_THREAD_SERIALIZED;
}

/// Requests are left only when a server is lost. MPI may yet touch their buffers, so those are never freed.
Transport::~Transport() {
  if (sends_.empty() && receiving_from_.empty()) return;
  static_cast<void>(new (std::nothrow) std::pair(std::move(sends_), std::move(channels_)));
}

/// An error is left for the server's own next call to meet.
void Transport::beat(std::optional<int> domain) {
  const std::scoped_lock lock(mpi_);
  if (!beats_) return;
  const OwnTraffic own;
  MPI_Request request = MPI_REQUEST_NULL;
  if (domain && MPI_Isend(nullptr, 0, MPI_BYTE, *domain, 0, servers_.get(), &request) == MPI_SUCCESS)
    MPI_Request_free(&request);
  constexpr int unused_tag = 1;
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, servers_.get(), &found, MPI_STATUS_IGNORE);
}

void Transport::stop_beating() {
  const std::scoped_lock lock(mpi_);
  beats_ = false;
}

bool Transport::is_sent(Send& send) {
  int done = 0;
  call(MPI_Testall, static_cast<int>(send.pieces.size()), send.pieces.data(), &done, MPI_STATUSES_IGNORE);
  return done != 0;
}

void Transport::start_send(int domain, Channel& channel, Buffer& bytes) {
  if (spare_sends_.empty()) spare_sends_.emplace_back();
  Send& send = spare_sends_.front();
  send.domain = domain;
  send.bytes.clear();
  send.bytes.swap(bytes);
  send.pieces.clear();
  const std::size_t piece = piece_for(send.bytes.size());
  for (std::size_t at = 0; at < send.bytes.size(); at += piece) {
    const int size = static_cast<int>(std::min(piece, send.bytes.size() - at));
    call(MPI_Isend, send.bytes.data() + at, size, MPI_BYTE, domain, 0, servers_.get(), &send.pieces.emplace_back());
  }
  if (is_sent(send)) return;
  ++channel.sends;
  sends_.splice(sends_.end(), spare_sends_, spare_sends_.begin());
}

void Transport::send(int domain, Buffer& stream) {
  Channel& channel = channels_[domain];
  if (channel.sends < most_sends_per_peer) return start_send(domain, channel, stream);
  channel.backlog.append(stream);
}

bool Transport::finish_sends() {
  bool any = false;
  for (auto next = sends_.begin(); next != sends_.end();) {
    const auto send = next++;
    if (!is_sent(*send)) continue;
    any = true;
    const int domain = send->domain;
    send->bytes.clear();
    spare_sends_.splice(spare_sends_.begin(), sends_, send);
    if (spare_sends_.size() > most_spare_sends) spare_sends_.pop_back();
    Channel& channel = channels_[domain];
    --channel.sends;
    if (!channel.backlog.empty()) start_send(domain, channel, channel.backlog);
  }
  return any;
}

/// Receives one message at a time, straight into the stream. Returns whether one has come.
bool Transport::receive(int domain, Channel& channel, Handler handle) {
  if (channel.receiving == MPI_REQUEST_NULL) {
    auto& [message, size] = channel.matched.front();
    call(MPI_Imrecv, channel.inbox.stream().grow(size), size, MPI_BYTE, &message, &channel.receiving);
  }
  int done = 0;
  call(MPI_Test, &channel.receiving, &done, MPI_STATUS_IGNORE);
  if (done == 0) return false;
  channel.heard = true;
  channel.matched.pop_front();
  while (const auto envelope = channel.inbox.next()) handle(domain, *envelope);
  return true;
}

bool Transport::poll(Handler handle) {
  bool any = finish_sends();
  int found = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  // A probe that finds nothing reads the network afterwards, so only the next one sees what came.
  for (int attempt = 0; attempt < 2 && found == 0; ++attempt) {
    call(MPI_Improbe, MPI_ANY_SOURCE, 0, servers_.get(), &found, &message, &status);
  }
  if (found != 0) {
    int size = 0;
    call(MPI_Get_count, &status, MPI_BYTE, &size);
    Channel& channel = channels_[status.MPI_SOURCE];
    if (channel.matched.empty()) receiving_from_.push_back(status.MPI_SOURCE);
    channel.matched.emplace_back(message, size);
    channel.heard = any = true;
  }
  std::erase_if(receiving_from_, [&](int domain) {
    Channel& channel = channels_[domain];
    any |= receive(domain, channel, handle);
    return channel.matched.empty();
  });
  return any;
}

}  // namespace plenum::dsm
