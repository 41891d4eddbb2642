#pragma once

#include <functional>
#include <memory>

#include "trace/record/recorder.hpp"

namespace plenum::trace {

/// Collects the events of a process that has no manager within reach. It sends them to a server, which takes them in
/// with Recorder::relay().
class Outpost {
 public:
  /// Attaches the recorder. Throws ResourceError.
  Outpost(Recorder& recorder, std::int32_t rank, KindSet kinds);
  ~Outpost();

  /// Sleeps until it is time to take events. The recorder stalls if no thread goes on doing both.
  void rest() const;
  /// Visits those since the last call. Their times count from now, and so are negative. One thread at a time.
  void take(const std::function<void(const Event&, const ObjectInfo&)>& visit);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace plenum::trace
