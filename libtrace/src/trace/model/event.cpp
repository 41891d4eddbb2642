#include "trace/model/event.hpp"

#include <array>

namespace plenum::trace {

std::string_view name_of(Kind kind) {
  static constexpr auto names = std::to_array<std::string_view>({"get",
                                                                 "gather",
                                                                 "read",
                                                                 "load",
                                                                 "wait",
                                                                 "put",
                                                                 "fill",
                                                                 "accumulate",
                                                                 "scatter",
                                                                 "atomic",
                                                                 "write",
                                                                 "update",
                                                                 "store",
                                                                 "copy_fetch",
                                                                 "copy_invalidate",
                                                                 "copy_evict",
                                                                 "home_alloc",
                                                                 "home_free",
                                                                 "copy_alloc",
                                                                 "copy_free",
                                                                 "lock_wait",
                                                                 "lock_hold",
                                                                 "barrier",
                                                                 "fence",
                                                                 "chunk",
                                                                 "chunk_committed",
                                                                 "chunk_superseded",
                                                                 "chunk_failed",
                                                                 "chunk_lost",
                                                                 "pool_wait",
                                                                 "worker_lost",
                                                                 "worker_joined",
                                                                 "region",
                                                                 "serve",
                                                                 "sample",
                                                                 "rank_begin",
                                                                 "rank_end",
                                                                 "transfer",
                                                                 "mpi_call",
                                                                 "counter",
                                                                 "touch",
                                                                 "release",
                                                                 "acquire",
                                                                 "thread_order",
                                                                 "thread_order_lost"});
  static_assert(names.size() == kind_count);
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Reach reach) {
  static constexpr std::array<std::string_view, reach_count> names{"local", "intra_group", "inter_group"};
  return names.at(static_cast<std::size_t>(reach));
}

std::string_view name_of(State state) {
  static constexpr std::array<std::string_view, state_count> names{"compute", "task",  "access", "lock", "barrier",
                                                                   "pool",    "serve", "idle",   "mpi"};
  return names.at(static_cast<std::size_t>(state));
}

std::string_view name_of(Mode mode) {
  static constexpr std::array<std::string_view, 4> names{"events", "summary", "sample", "exact"};
  return names.at(static_cast<std::size_t>(mode));
}

}  // namespace plenum::trace
