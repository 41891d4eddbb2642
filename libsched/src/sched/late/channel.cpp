#include "sched/late/channel.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace plenum::sched {

/// A packet for an end that has gone counts as sent.
bool Channel::try_to_send(base::Bytes body) const { return base::send_some(socket_, body).value_or(1) > 0; }

void Channel::send(base::Bytes body) {
  if (!flushed() || !try_to_send(body)) unsent_.emplace_back(body);
}

void Channel::flush() {
  while (!flushed() && try_to_send(unsent_.front())) unsent_.pop_front();
}

std::optional<base::Bytes> Channel::receive() {
  received_.resize(largest_frame);
  const auto size = base::receive_some(socket_, received_);
  ended_ = !size;
  if (size.value_or(0) == 0) return std::nullopt;
  return base::Bytes(received_).first(*size);
}

/// Their numbers stay taken, so that an owner who still writes to one or closes it harms nothing.
void close_sockets_but(std::initializer_list<int> kept) {
  const base::Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
    const int file = std::stoi(entry.path().filename());
    struct stat status {};
    if (file > STDERR_FILENO && std::ranges::count(kept, file) == 0 && fstat(file, &status) == 0 &&
        S_ISSOCK(status.st_mode)) {
      dup3(nothing.get(), file, O_CLOEXEC);
    }
  }
}

}  // namespace plenum::sched
