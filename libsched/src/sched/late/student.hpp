#pragma once

#include "base/file.hpp"
#include "sched/late/terms.hpp"
#include "sched/link/frames.hpp"

#include <set>

namespace plenum::sched {

/// Gets a late worker the code of the jobs that it is briefed on, as far as its owner allows. A plugin that travels is
/// kept in memory alone, so it goes with the process.
class Student {
 public:
  explicit Student(const Terms& terms) : terms_(terms) {}

  /// Both return the answer, once there is one: a Fetch, or Briefed.
  std::optional<Frame> take(const Brief& brief);
  std::optional<Frame> take(const Piece& piece);

 private:
  /// False if it has to be fetched. Throws the reason to refuse.
  bool load_from_here();
  void check_job() const;

  const Terms& terms_;
  Brief brief_;
  base::Buffer arriving_;
  std::set<std::string> loaded_;   // by hash
  std::set<std::string> vouched_;  // the jobs that it has said it takes on its owner's word
  std::vector<base::Descriptor> shipped_;
};

}  // namespace plenum::sched
