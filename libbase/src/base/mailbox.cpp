#include "base/mailbox.hpp"

#include <fmt/format.h>
#include <sys/random.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "base/socket.hpp"

namespace plenum::inline base {
namespace {

std::string socket_name(const Mailbox::Address& address) {
  return fmt::format("plenum/{:016x}{:016x}", address.name[0], address.name[1]);
}

/// A key, with room for one descriptor beside it.
struct Letter {
  Letter() {
    message.msg_iov = &text;
    message.msg_iovlen = 1;
    message.msg_control = enclosure.data();
    message.msg_controllen = enclosure.size();
  }
  Letter(const Letter&) = delete;
  Letter& operator=(const Letter&) = delete;

  decltype(Mailbox::Address::key) key{};
  iovec text{&key, sizeof key};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> enclosure{};
  msghdr message{};
};

}  // namespace

Mailbox::Mailbox() {
  if (getentropy(&address_, sizeof address_) != 0) throw_system_error("draw", "a random name for a socket");
  listener_ = listen_locally(socket_name(address_));
}

bool Mailbox::deliver(const Address& address, const Descriptor& file) {
  const Descriptor socket = connect_locally(socket_name(address));
  if (!socket) return false;
  Letter letter;
  letter.key = address.key;
  cmsghdr* header = CMSG_FIRSTHDR(&letter.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = file.get();
  std::memcpy(CMSG_DATA(header), &number, sizeof number);
  if (sendmsg(socket.get(), &letter.message, MSG_NOSIGNAL) < 0) throw_system_error("pass on", "an open file");
  return true;
}

Descriptor Mailbox::collect() const {
  while (const Descriptor socket = accept_locally(listener_)) {
    Letter letter;
    if (recvmsg(socket.get(), &letter.message, MSG_CMSG_CLOEXEC) <= 0) continue;
    int number = -1;
    if (const cmsghdr* header = CMSG_FIRSTHDR(&letter.message)) std::memcpy(&number, CMSG_DATA(header), sizeof number);
    Descriptor file(number);
    if (letter.key != address_.key) continue;
    if (file) return file;
    errno = EMFILE;  // the kernel drops a file for which there is no descriptor
    throw_system_error("take in", "an open file");
  }
  return Descriptor();
}

}  // namespace plenum::inline base
