#pragma once

// Where spawned workers come from. If the program has registered jobs of its own, that is a copy of it from just before
// the runtime started, which has all that the program did until then and repeats none of it. Otherwise plenum-worker
// will do.

#include "base/file.hpp"
#include "sched/link/ticket.hpp"

#include <sys/types.h>

namespace plenum::sched {

/// For dsm::register_nursery().
base::Descriptor fork_nursery();
/// plenum-worker's part, when it is started with this flag.
inline constexpr const char* nursery_flag = "--nursery";
[[noreturn]] void be_nursery();

/// The job's end.
class Nursery {
 public:
  /// `copy` is from fork_nursery(), and may be empty.
  explicit Nursery(base::Descriptor copy) : socket_(std::move(copy)) {}
  Nursery(const Nursery&) = delete;
  Nursery& operator=(const Nursery&) = delete;
  /// Its workers have a second to end by themselves.
  ~Nursery();

  /// Returns a socket to a new worker. Throws ResourceError.
  base::Descriptor spawn(int guest, const Key& key);

 private:
  base::Descriptor socket_;
  pid_t program_ = 0;
};

}  // namespace plenum::sched
