#pragma once

#include <array>
#include <cstdint>

#include "base/file.hpp"

namespace plenum::inline base {

/// Takes in an open file from another process of this user, whatever their PID, user and mount namespaces. They must
/// share a network namespace. Nothing blocks, so the two agree by other means on when the file has been sent.
class Mailbox {
 public:
  /// Anyone on the node can list the name. The key is known only to those who were given the address.
  struct Address {
    std::array<std::uint64_t, 2> name{}, key{};
  };

  /// All throw ResourceError.
  Mailbox();
  const Address& address() const { return address_; }

  /// Returns false if the mailbox is out of this process's reach, or is another user's.
  static bool deliver(const Address&, const Descriptor& file);
  /// Empty if nothing was delivered.
  Descriptor collect() const;

 private:
  Address address_;
  Descriptor listener_;
};

}  // namespace plenum::inline base
