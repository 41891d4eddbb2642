#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/file.hpp"
#include "trace/query/message.hpp"

namespace plenum::trace {

/// Messages over a Unix socket between two processes of one user. Only wait() blocks.
class Connection {
 public:
  /// Connects to a post of the run on this node. Nothing if it is not listening, or is another user's.
  static std::optional<Connection> to_post(const std::string& run, std::int32_t post);
  explicit Connection(Descriptor socket) : socket_(std::move(socket)) {}

  /// Queues the message, and writes what the socket takes.
  void send(const Message& message);
  /// Writes what is queued, and returns the next whole message if there is one. Throws Corrupt.
  std::optional<Message> receive();
  /// Sleeps until receive() could make progress.
  void wait(std::chrono::milliseconds at_most) const;

  /// False once the peer has gone and all that it sent has been received.
  bool open() const { return open_; }
  bool sending() const { return !out_.empty(); }
  /// A message is part of the way in or out.
  bool busy() const { return sending() || !in_.empty(); }

 private:
  void write_queued();
  bool read_up_to(std::size_t size);

  Descriptor socket_;
  bool open_ = true;
  Bytes in_;
  Bytes out_;
  std::size_t written_ = 0;
};

/// Where a post takes connections.
class Listener {
 public:
  /// Throws ResourceError.
  Listener(const std::string& run, std::int32_t post);

  /// The next waiting connection. Other users' are closed unanswered.
  std::optional<Connection> accept();

 private:
  Descriptor socket_;
};

}  // namespace plenum::trace
