// Collective calls: those that carry data, those that make communicators, and those of windows that wait.

#include "mpi/call.hpp"

namespace plenum::mpi {
namespace {

struct Shape {
  Flow flow;
  int root = 0;
  std::uint64_t bytes = 0;
};

/// MPI promises no order if there is nothing to carry.
Shape carrying(Flow flow, int root, int count, MPI_Datatype type) {
  return {count > 0 ? flow : Flow::none, root, bytes_in(count, type)};
}

/// For a call whose one buffer may be MPI_IN_PLACE, which makes the count and type beside it meaningless.
Shape carrying(Flow flow, int root, const void* data, int count, MPI_Datatype type) {
  return data == MPI_IN_PLACE ? Shape{flow, root} : Shape{flow, root, bytes_in(count, type)};
}

int meet(Call& call, MPI_Comm comm, Shape shape, MPI_Request* request, auto pass) {
  call.time();
  Pending operation = call.join(comm, shape.flow, shape.root, shape.bytes);
  const int result = pass();
  if (result != MPI_SUCCESS) return result;
  if (request != nullptr) {
    call.remember(*request, std::move(operation));
  } else {
    call.finish(operation, {});
  }
  return result;
}

int make_communicator(Call& call, MPI_Comm* made, auto pass) {
  const int result = pass();
  if (result == MPI_SUCCESS && call.is_outermost()) name_party(*made);
  return result;
}

}  // namespace
}  // namespace plenum::mpi

using namespace plenum::mpi;

#define PLENUM_LIST(...) __VA_ARGS__
#define PLENUM_COLLECTIVES(blocking, immediate, parameters, arguments, ...)                                  \
  PLENUM_TRACE(blocking, (PLENUM_LIST parameters), (PLENUM_LIST arguments),                                  \
               meet(call, comm, __VA_ARGS__, nullptr, pass))                                                 \
  PLENUM_TRACE(immediate, (PLENUM_LIST parameters, MPI_Request * request), (PLENUM_LIST arguments, request), \
               meet(call, comm, __VA_ARGS__, request, pass))
#define PLENUM_REDUCTIONS(blocking, immediate, flow)                                                      \
  PLENUM_COLLECTIVES(blocking, immediate,                                                                 \
                     (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), \
                     (out, in, count, type, op, comm), carrying(flow, 0, count, type))
#define PLENUM_EXCHANGES(blocking, immediate, flow)                                                                 \
  PLENUM_COLLECTIVES(                                                                                               \
      blocking, immediate,                                                                                          \
      (const void* out, int count, MPI_Datatype type, void* in, int in_count, MPI_Datatype in_type, MPI_Comm comm), \
      (out, count, type, in, in_count, in_type, comm), carrying(flow, 0, in_count, in_type))
#define PLENUM_UNEVEN_GATHERS(blocking, immediate)                                                                   \
  PLENUM_COLLECTIVES(blocking, immediate,                                                                            \
                     (const void* out, int count, MPI_Datatype type, void* in, const int* counts, const int* places, \
                      MPI_Datatype in_type, MPI_Comm comm),                                                          \
                     (out, count, type, in, counts, places, in_type, comm),                                          \
                     carrying(Flow::loose, 0, out, count, type))
#define PLENUM_UNEVEN_EXCHANGES(blocking, immediate, Types)                                        \
  PLENUM_COLLECTIVES(blocking, immediate,                                                          \
                     (const void* out, const int* counts, const int* places, Types type, void* in, \
                      const int* in_counts, const int* in_places, Types in_type, MPI_Comm comm),   \
                     (out, counts, places, type, in, in_counts, in_places, in_type, comm), {Flow::loose})
#define PLENUM_MAKES_COMMUNICATOR(name, parameters, arguments)                                     \
  PLENUM_INTERCEPT(name, (PLENUM_LIST parameters, MPI_Comm * made), (PLENUM_LIST arguments, made), \
                   return make_communicator(call, made, pass))
#define PLENUM_WAITS(name, parameters, arguments) PLENUM_TRACE(name, parameters, arguments, (call.time(), pass()))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
PLENUM_COLLECTIVES(Barrier, Ibarrier, (MPI_Comm comm), (comm), {Flow::all})
PLENUM_COLLECTIVES(Bcast, Ibcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm),
                   (data, count, type, root, comm), carrying(Flow::from_root, root, count, type))
PLENUM_COLLECTIVES(Reduce, Ireduce,
                   (const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
                   (out, in, count, type, op, root, comm), carrying(Flow::to_root, root, count, type))
PLENUM_REDUCTIONS(Allreduce, Iallreduce, Flow::all)
PLENUM_REDUCTIONS(Reduce_scatter_block, Ireduce_scatter_block, Flow::all)
PLENUM_REDUCTIONS(Scan, Iscan, Flow::loose)
PLENUM_REDUCTIONS(Exscan, Iexscan, Flow::loose)
PLENUM_COLLECTIVES(Reduce_scatter, Ireduce_scatter,
                   (const void* out, void* in, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                   (out, in, counts, type, op, comm), {Flow::loose})
PLENUM_COLLECTIVES(Gather, Igather,
                   (const void* out, int count, MPI_Datatype type, void* in, int in_count, MPI_Datatype in_type,
                    int root, MPI_Comm comm),
                   (out, count, type, in, in_count, in_type, root, comm),
                   carrying(Flow::to_root, root, out, root < 0 ? 0 : count, type))
PLENUM_COLLECTIVES(Gatherv, Igatherv,
                   (const void* out, int count, MPI_Datatype type, void* in, const int* counts, const int* places,
                    MPI_Datatype in_type, int root, MPI_Comm comm),
                   (out, count, type, in, counts, places, in_type, root, comm),
                   carrying(Flow::to_root, root, out, root < 0 ? 0 : count, type))
PLENUM_COLLECTIVES(Scatter, Iscatter,
                   (const void* out, int count, MPI_Datatype type, void* in, int in_count, MPI_Datatype in_type,
                    int root, MPI_Comm comm),
                   (out, count, type, in, in_count, in_type, root, comm),
                   carrying(Flow::from_root, root, in, root < 0 ? 0 : in_count, in_type))
PLENUM_COLLECTIVES(Scatterv, Iscatterv,
                   (const void* out, const int* counts, const int* places, MPI_Datatype type, void* in, int in_count,
                    MPI_Datatype in_type, int root, MPI_Comm comm),
                   (out, counts, places, type, in, in_count, in_type, root, comm),
                   carrying(Flow::from_root, root, in, root < 0 ? 0 : in_count, in_type))
PLENUM_EXCHANGES(Allgather, Iallgather, Flow::all)
PLENUM_EXCHANGES(Alltoall, Ialltoall, Flow::all)
PLENUM_EXCHANGES(Neighbor_allgather, Ineighbor_allgather, Flow::loose)
PLENUM_EXCHANGES(Neighbor_alltoall, Ineighbor_alltoall, Flow::loose)
PLENUM_UNEVEN_GATHERS(Allgatherv, Iallgatherv)
PLENUM_UNEVEN_GATHERS(Neighbor_allgatherv, Ineighbor_allgatherv)
PLENUM_UNEVEN_EXCHANGES(Alltoallv, Ialltoallv, MPI_Datatype)
PLENUM_UNEVEN_EXCHANGES(Neighbor_alltoallv, Ineighbor_alltoallv, MPI_Datatype)
PLENUM_UNEVEN_EXCHANGES(Alltoallw, Ialltoallw, const MPI_Datatype*)

PLENUM_MAKES_COMMUNICATOR(Comm_dup, (MPI_Comm comm), (comm))
PLENUM_MAKES_COMMUNICATOR(Comm_dup_with_info, (MPI_Comm comm, MPI_Info info), (comm, info))
PLENUM_MAKES_COMMUNICATOR(Comm_split, (MPI_Comm comm, int colour, int key), (comm, colour, key))
PLENUM_MAKES_COMMUNICATOR(Comm_split_type, (MPI_Comm comm, int type, int key, MPI_Info info), (comm, type, key, info))
PLENUM_MAKES_COMMUNICATOR(Comm_create, (MPI_Comm comm, MPI_Group group), (comm, group))
PLENUM_MAKES_COMMUNICATOR(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag), (comm, group, tag))
PLENUM_MAKES_COMMUNICATOR(Cart_create, (MPI_Comm comm, int count, const int* sizes, const int* wraps, int reorders),
                          (comm, count, sizes, wraps, reorders))
PLENUM_MAKES_COMMUNICATOR(Cart_sub, (MPI_Comm comm, const int* kept), (comm, kept))

PLENUM_WAITS(Win_fence, (int promise, MPI_Win window), (promise, window))
PLENUM_WAITS(Win_complete, (MPI_Win window), (window))
PLENUM_WAITS(Win_wait, (MPI_Win window), (window))
PLENUM_WAITS(Win_lock, (int type, int rank, int promise, MPI_Win window), (type, rank, promise, window))
PLENUM_WAITS(Win_unlock, (int rank, MPI_Win window), (rank, window))
PLENUM_WAITS(Win_unlock_all, (MPI_Win window), (window))
PLENUM_WAITS(Win_flush, (int rank, MPI_Win window), (rank, window))
PLENUM_WAITS(Win_flush_all, (MPI_Win window), (window))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
