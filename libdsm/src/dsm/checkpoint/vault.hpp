#pragma once

#include "dsm/store/survey.hpp"

#include <functional>
#include <optional>

namespace plenum::dsm {

/// All that a compute rank needs from the world outside in order to write and read snapshots.
class Vault {
 public:
  virtual ~Vault() = default;

  /// Does the work away from the program's threads, once the last has ended. The work must not throw.
  virtual void start(std::function<void()> work) = 0;
  /// Waits for it.
  virtual void finish() = 0;
  /// How much this rank may take for a copy, in a domain whose arrays leave `spare` bytes to its `ranks`.
  virtual std::uint64_t room(std::uint64_t spare, std::uint64_t ranks) const = 0;

  std::shared_ptr<store::Disk> disk;
  std::string directory;  ///< for messages
  store::Head head;
  store::Choice choice;
  Clock::duration between_snapshots{};
  std::optional<Clock::time_point> time_limit;
};

}  // namespace plenum::dsm
