#pragma once

// Messages in a stream of bytes.

#include "base/wire.hpp"
#include "dsm/protocol/messages.hpp"

#include <optional>

namespace plenum::dsm {

struct Route {
  int from = Peer::server, to = Peer::server;  ///< ranks, or Peer::server: a server passes messages on for its ranks
  std::uint32_t request = 0;                   ///< a rank's number for a request, which its reply repeats

  static Route to_peer(Peer peer) { return {Peer::server, peer.rank, peer.request}; }
  static Route from_peer(Peer peer) { return {peer.rank, Peer::server, peer.request}; }
};

struct Header {
  static constexpr std::uint32_t most_requests = (1U << 16) - 1;
  std::uint64_t size : 40;  ///< of the body
  std::uint64_t tag : 8;
  std::uint64_t request : 16;
  int from, to;
};

struct Envelope {
  Header header;
  Bytes body;
};

template <class M, std::size_t position = 0>
constexpr std::uint8_t tag_of() {
  if constexpr (std::is_same_v<M, std::tuple_element_t<position, message::All>>) {
    return position;
  } else {
    return tag_of<M, position + 1>();
  }
}

/// Appends a message. If its last member is empty Bytes, `tail` bytes stand in for it, and the caller fills them.
template <class M>
std::byte* seal(Buffer& out, const M& message, Route route = {}, std::size_t tail = 0) {
  const std::size_t start = out.size();
  out.grow(sizeof(Header));
  if constexpr (!std::is_empty_v<M>) pack(out, message);
  if (tail > 0) std::memcpy(out.data() + out.size() - sizeof tail, &tail, sizeof tail);
  std::byte* room = out.grow(tail);
  const Header header{out.size() - start - sizeof(Header), tag_of<M>(), route.request, route.from, route.to};
  std::memcpy(out.data() + start, &header, sizeof header);
  return room;
}

/// Throws Corrupt.
template <class M>
M unseal(const Envelope& envelope) {
  M message{};
  Bytes body = envelope.body;
  if constexpr (!std::is_empty_v<M>) unpack(body, message);
  require(envelope.header.tag == tag_of<M>() && body.empty(), "a message is not of the kind that it should be");
  return message;
}

/// Cuts a stream into messages, whatever pieces it arrives in.
class Inbox {
 public:
  /// Where to append what arrives. Earlier envelopes become invalid.
  Buffer& stream() {
    if (taken_ == buffer_.size()) {
      buffer_.clear();
    } else if (taken_ > 0) {
      std::memmove(buffer_.data(), buffer_.data() + taken_, buffer_.size() - taken_);
      buffer_.truncate(buffer_.size() - taken_);
    }
    taken_ = 0;
    return buffer_;
  }

  std::optional<Envelope> next() {
    const Bytes rest = Bytes(buffer_).subspan(taken_);
    if (rest.empty()) stream();  // a huge message is not kept until the next one
    if (rest.size() < sizeof(Header)) return std::nullopt;
    const auto header = unpacked<Header>(rest);
    const std::size_t size = header.size;
    if (rest.size() - sizeof(Header) < size) return std::nullopt;
    taken_ += sizeof(Header) + size;
    return Envelope{header, rest.subspan(sizeof(Header), size)};
  }

  /// The header of the next message, which need not be whole yet.
  std::optional<Header> coming() const {
    const Bytes rest = Bytes(buffer_).subspan(taken_);
    return rest.size() < sizeof(Header) ? std::nullopt : std::optional(unpacked<Header>(rest));
  }

  bool empty() const { return taken_ == buffer_.size(); }

 private:
  Buffer buffer_;
  std::size_t taken_ = 0;
};

}  // namespace plenum::dsm
