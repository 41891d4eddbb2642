#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <vector>

struct hwloc_topology;

namespace plenum::farm {

/// Hardware threads by the system's numbers, in ascending order.
using Processors = std::vector<unsigned>;

/// This node, as hwloc sees it. Its calls throw ResourceError.
class Machine {
 public:
  Machine();

  /// All its cores, with neighbours next to each other.
  std::vector<Processors> cores() const;
  /// Where this thread may run.
  Processors binding() const;
  void bind(pid_t process, const Processors& processors) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

/// Those of `cores` that have any of these processors, without their others.
std::vector<Processors> cores_within(const std::vector<Processors>& cores, const Processors& processors);

/// Gives `each` cores of its own to as many of a node's workers as can have that, from the first on. A worker stays
/// within its binding if all can, and otherwise within those of all.
std::vector<Processors> share_cores(const std::vector<Processors>& cores, const std::vector<Processors>& bindings,
                                    std::size_t each);

}  // namespace plenum::farm
