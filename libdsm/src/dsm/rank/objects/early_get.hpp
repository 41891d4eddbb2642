#pragma once

#include "dsm/rank/region/exact_reads.hpp"
#include "dsm/rank/region/region.hpp"

#include <list>

namespace plenum::dsm {

/// A read of a box at its homes that is under way while the rank does other work. It leaves no copies. It is for a
/// collective call, whose meeting has passed on the stores of open views, and in which no write is diverted.
class EarlyGet {
 public:
  /// `out` must outlast it.
  EarlyGet(Region&, const Bounds&, const Destination& out, TracedAccess&);
  /// Returns once `out` is filled.
  void finish();

 private:
  Session& session_;
  std::list<ExactReads<Slab>> batches_;  // each small enough to start without a wait
};

}  // namespace plenum::dsm
