#include "c/arguments.hpp"
#include "c/handles.hpp"

#include <cstring>

using namespace plenum;
using namespace plenum::c;

int plenum_group_rank(plenum_group group, int* rank) {
  return guarded(__func__, [&] { *need(rank, "rank") = core_of(group).rank(); });
}

int plenum_group_size(plenum_group group, int* size) {
  return guarded(__func__, [&] { *need(size, "size") = core_of(group).size(); });
}

int plenum_group_comm(plenum_group group, MPI_Comm* comm) {
  return guarded(__func__, [&] { *need(comm, "comm") = MPI_Comm_f2c(core_of(group).comm()); });
}

int plenum_group_comm_f(plenum_group group, MPI_Fint* comm) {
  return guarded("plenum_group_comm", [&] { *need(comm, "comm") = core_of(group).comm(); });
}

int plenum_group_split(plenum_group group, const char* name, plenum_group* subgroup) {
  return guarded(__func__, [&] {
    plenum_group& handle = cleared(subgroup);
    handle.id = add_to(group, Kind::group, core_of(group).split(need(name, "name")));
  });
}

int plenum_group_split_by(plenum_group group, int locality, plenum_group* subgroup) {
  return guarded(__func__, [&] {
    plenum_group& handle = cleared(subgroup);
    const int part =
        choice_from(locality, PLENUM_BY_NODE, PLENUM_BY_DOMAIN, "PLENUM_BY_NODE, PLENUM_BY_NUMA or PLENUM_BY_DOMAIN");
    handle.id = add_to(group, Kind::group, core_of(group).split(static_cast<Locality>(part)));
  });
}

int plenum_group_survivors(plenum_group group, plenum_group* survivors) {
  return guarded(__func__, [&] {
    plenum_group& handle = cleared(survivors);
    handle.id = add_to(group, Kind::group, core_of(group).survivors());
  });
}

int plenum_barrier(plenum_group group) {
  return guarded(__func__, [&] { core_of(group).barrier(); });
}

int plenum_allreduce(plenum_group group, plenum_type type, void* value, int op) {
  return guarded(__func__, [&] {
    core_of(group).allreduce(type_from(type), need(value, "value"), static_cast<Op>(action_from(op)));
  });
}

int plenum_broadcast(plenum_group group, plenum_type type, void* value, int root) {
  return guarded(__func__, [&] {
    detail::GroupCore& core = core_of(group);
    const detail::Type known = type_from(type);
    const auto mine = bytes_at(value, known, "value");
    std::memcpy(value, core.broadcast(known, mine.first(core.rank() == root ? known.size : 0), root).data(),
                known.size);
  });
}

int plenum_allreduce_many(plenum_group group, plenum_type type, void* values, int64_t count, int op) {
  return guarded(__func__, [&] {
    core_of(group).allreduce(type_from(type), values, count_from(count, values, "values"),
                             static_cast<Op>(action_from(op)));
  });
}

int plenum_broadcast_many(plenum_group group, plenum_type type, void* values, int64_t count, int root) {
  return guarded(__func__,
                 [&] { core_of(group).broadcast(type_from(type), values, count_from(count, values, "values"), root); });
}

int plenum_group_free(plenum_group* group) { return free_handle(__func__, group, Kind::group); }
