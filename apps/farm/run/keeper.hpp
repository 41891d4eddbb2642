#pragma once

#include "farm/messages.hpp"
#include "farm/run/channel.hpp"

#include <sys/types.h>

namespace plenum::farm {

/// A process that runs one command at a time, and adopts all that the command starts. It has a session of its own, so
/// it outlasts a signal to this process's group. When this process dies, it kills the command and ends.
class Keeper {
 public:
  /// Forks, so the process must have one thread, and no MPI yet. The keeper holds `lock` open for as long as it lives.
  explicit Keeper(int lock = -1);
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Stops its command, and waits for it to end.
  ~Keeper();

  pid_t pid() const { return pid_; }
  int descriptor() const { return channel_.descriptor(); }
  /// `slot` counts the node's keepers from 0.
  void set_up(Words environment, std::size_t slot);
  void send(const ToWorker& message) { channel_.send(packed(message)); }
  /// A ToClerk, or nothing once the keeper has ended.
  std::optional<Bytes> receive() { return channel_.receive(); }

 private:
  Channel channel_;
  pid_t pid_ = 0;
};

/// Kills what dead keepers have left to this process, and waits for that. `living` are the other keepers.
void kill_orphans(const std::vector<pid_t>& living);

}  // namespace plenum::farm
