#pragma once

#include "dsm/service/service.hpp"
#include "sched/broker/provisioner.hpp"
#include "sched/link/frames.hpp"
#include "sched/protocol/messages.hpp"

#include <memory>

namespace plenum::sched {

/// What has happened to a guest, or to none.
struct News {
  /// Its daemon will start it.
  struct Accepted {};
  /// The machines in a registry, and why others are not among them.
  struct Survey {
    std::string registry;
    std::vector<Machine> machines{};
    std::vector<std::string> notes{};
  };
  /// A connection was refused.
  struct Warning {
    std::string text;
  };

  int guest = 0;
  /// A Hello comes first, and an Ending last. A Buffer is the body of a frame between them.
  std::variant<Hello, base::Buffer, Ending, Accepted, Survey, Warning> what;
};

/// Does all for a server's late workers that can block, on a thread of its own. No call waits.
class Switchboard {
 public:
  /// Tells all that the job is over.
  virtual ~Switchboard() = default;

  virtual std::vector<News> take_news() = 0;
  virtual void survey(const std::string& registry) = 0;
  /// Asks a daemon for a worker, or without a name spawns one. Returns the number that it will have.
  virtual int hire(const std::string& machine, const Hiring&) = 0;
  virtual void send(int guest, std::vector<base::Buffer> bodies) = 0;
  virtual void brief(int guest, const std::string& job, const Plugin& plugin) = 0;
  /// News of the guest may still come.
  virtual void hang_up(int guest, Ending) = 0;
};

/// It starts no thread and opens nothing until it is first needed, which with an invitation to write is at once.
/// `wake` is called when there is news. Throws ResourceError.
std::unique_ptr<Switchboard> open_switchboard(const dsm::Job&, int domain, dsm::Reception, std::function<void()> wake);

}  // namespace plenum::sched
