#pragma once

#include "base/buffer.hpp"
#include "dsm/common/job.hpp"

#include <plenum/dsm/group.hpp>

namespace plenum::trace {
class Recorder;
}

namespace plenum::dsm {

class Team;

/// What an interface on Windows needs of a rank, beyond the public calls of its Group.
class Member {
 public:
  explicit Member(const Group&);

  const Job& job() const;
  /// This thread's. It does nothing if the job is not traced.
  trace::Recorder& recorder() const;

  /// Returns once this rank's writes have taken effect everywhere.
  void fence() const;
  /// Waits, serving meanwhile, for a condition that a swap in this domain's part of a Window makes true.
  void wait_until(detail::FunctionRef<bool()>) const;

  /// Collective. Each member's value, in order. `call` names it if the members disagree.
  std::vector<Buffer> allgather(const std::string& call, Bytes value) const;
  /// Collective among `members` alone, which are ranks of the world in any order. They have no group to meet in yet, so
  /// `greatest` must give each the greatest of their arguments by other means.
  Group form_group(std::string_view name, std::vector<int> members,
                   detail::FunctionRef<std::uint64_t(std::uint64_t)> greatest) const;

 private:
  std::shared_ptr<Team> team_;
};

}  // namespace plenum::dsm
