#pragma once

#include "base/file.hpp"
#include "sched/link/record.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace plenum::sched {

struct Key {
  std::array<unsigned char, 16> id{};  ///< it travels in the clear, and tells an old key from a wrong one
  std::array<unsigned char, 32> secret{};
};

struct Address {
  std::string host;
  std::uint16_t port = 0;

  /// HOST:PORT, with brackets around an IPv6 address.
  std::string text() const;
};

/// What a worker needs to reach a job: the contents of an invitation, or of a request to a daemon.
struct Ticket {
  std::vector<Address> addresses{};
  Key key{};
};

Record record_of(const Ticket& ticket);
/// Throws Error, which tells nothing of the key.
Ticket ticket_in(const Record& record);
/// Throws UsageError.
Ticket read_invitation(const std::filesystem::path& file);

/// An invitation, for as long as this lives.
class PostedInvitation {
 public:
  /// It replaces nothing but the invitation of a job that has ended. Throws ResourceError.
  PostedInvitation(const std::filesystem::path& file, const Ticket& ticket);
  PostedInvitation(const PostedInvitation&) = delete;
  PostedInvitation& operator=(const PostedInvitation&) = delete;
  ~PostedInvitation();

 private:
  std::filesystem::path file_;
  Record record_;
  base::Descriptor lock_;
};

}  // namespace plenum::sched
