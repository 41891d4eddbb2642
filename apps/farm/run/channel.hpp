#pragma once

#include "base/file.hpp"

#include <optional>

namespace plenum::farm {

/// One end of a socket that carries whole messages of any size. Its calls block.
class Channel {
 public:
  /// Throws ResourceError.
  static std::pair<Channel, Channel> pair();

  int descriptor() const { return socket_.get(); }
  /// False once the other end has gone.
  bool send(Bytes message);
  /// Valid until the next call. Nothing once the other end has gone.
  std::optional<Bytes> receive();

  Channel() = default;

 private:
  explicit Channel(int socket) : socket_(socket) {}
  bool read(std::size_t size);

  Descriptor socket_;
  Buffer arrived_;
};

}  // namespace plenum::farm
