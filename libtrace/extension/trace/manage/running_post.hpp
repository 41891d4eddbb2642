#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "trace/query/exchange.hpp"
#include "trace/record/ring_memory.hpp"

namespace plenum::trace {

/// What the process that hosts a manager or a relay needs of it.
class RunningPost {
 public:
  /// Without finish(), it takes what the rings hold and waits for no one.
  virtual ~RunningPost() = default;
  /// Waits until its servers and relays have ended, or one has and the rest are silent. Then it seals the files.
  virtual void finish() = 0;
};

/// `producers` says who writes into each ring. A manager creates its folder here, or throws ResourceError.
/// `warn` is called from the post's thread.
std::unique_ptr<RunningPost> start_post(const RingMemory& memory, const std::vector<RankInfo>& producers,
                                        const Settings& settings, Supervision supervision, std::int32_t number,
                                        std::function<void(const std::string&)> warn);

}  // namespace plenum::trace
