#pragma once

// A late worker talks to its server in packets over a local socket: directly if it was spawned, and otherwise through
// two bridge processes with MPI between them. Whatever MPI does when a peer dies, it does to a bridge.

#include "base/buffer.hpp"
#include "base/socket.hpp"
#include "base/wire.hpp"
#include "sched/protocol/settings.hpp"

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace plenum::sched {

enum class Packet : std::uint8_t {
  data,      ///< a piece of the session's stream
  welcome,   ///< the server's first
  accepted,  ///< the daemon will start a worker
  beat,      ///< the worker lives
  ending,    ///< the last, with an Ending
};
constexpr Packet last_of(Packet /*tag*/) { return Packet::ending; }

struct Welcome {
  std::string job, plugin, worker;
  int guest = 0, ranks = 0, domains = 0;
  Time lease{};

  auto fields() { return std::tie(job, plugin, worker, guest, ranks, domains, lease); }
};

struct Ending {
  std::string reason{};
  bool lost = false;
  std::uint64_t running = 0;  ///< see running_word
  bool timed_out = false, own_fault = false;

  auto fields() { return std::tie(reason, lost, running, timed_out, own_fault); }
};

/// The descriptor at which a child process finds its socket.
inline constexpr int inherited_socket = 3;

/// One end of such a socket. No call waits but wait(), and what cannot be sent yet is kept.
class Channel {
 public:
  static constexpr std::size_t largest_packet = std::size_t{32} << 10;

  explicit Channel(base::Descriptor socket) : socket_(std::move(socket)) {}

  /// Two ends of a new socket. Throws ResourceError.
  static std::pair<Channel, Channel> pair();
  /// The end at inherited_socket, which this process's own children do not get.
  static Channel inherited();

  int socket() const { return socket_.get(); }
  /// Whether the other end has gone, and all that it sent has been received.
  bool ended() const { return ended_; }
  bool flushed() const { return unsent_.empty(); }

  /// A whole packet: its kind, and then its contents.
  void forward(base::Bytes packet);
  void send_stream(base::Bytes stream);
  template <class... Contents>
  void send(Packet kind, const Contents&... contents) {
    base::Buffer packet;
    base::pack(packet, kind);
    (base::pack(packet, contents), ...);
    forward(packet);
  }
  void flush();

  /// A whole packet, which lasts until the next call.
  std::optional<base::Bytes> receive();
  /// Until something has come or what is kept can be sent, but for this long at most.
  void wait(Time most) const;
  void close();

 private:
  bool try_to_send(base::Bytes packet) const;

  base::Descriptor socket_;
  bool ended_ = false;
  std::deque<base::Buffer> unsent_;
  std::vector<std::byte> received_;
};

// Both throw Corrupt.
inline Packet kind_of(base::Bytes packet) { return base::unpacked<Packet>(packet); }
template <class Contents>
Contents contents_of(base::Bytes packet) {
  return base::unpacked<Contents>(packet.subspan(1));
}

}  // namespace plenum::sched
