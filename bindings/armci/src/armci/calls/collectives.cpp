// These meet through the servers, and not in MPI: a rank that waits there serves its domain meanwhile.

#include "armci/library.hpp"
#include "armci/reductions.hpp"

using namespace plenum::armci;

namespace {

/// The world, unless a group is given.
using Among = std::optional<ARMCI_Group*>;

/// A rank that the scope leaves out does nothing.
template <class F>
void in_scope(const char* call, int scope, Among group, F body) {
  carry_out(call, [&](const Library& library) {
    const Party& whole = group ? *library.groups.find(*group) : library.world();
    const Party& party = whole.within(scope, library.world(), library.nodes);
    if (party.rank() >= 0) body(party);
  });
}

void broadcast_in(const char* call, int scope, void* buffer, int bytes, int root, Among group = {}) {
  in_scope(call, scope, group, [&](const Party& party) {
    check_rank(root, armci_msg_nproc());
    if (party.index_of(root) < 0) refuse("the root, rank {} of the world, is not among those that take part", root);
    check_count("the number of bytes", bytes);
    if (bytes > 0) given("the buffer", buffer);
    party.group().broadcast(std::span(static_cast<char*>(buffer), bytes), party.index_of(root));
  });
}

void reduce_in(const char* call, int scope, void* values, int count, const char* op, int type, Among group = {}) {
  in_scope(call, scope, group, [&](const Party& party) { reduce(party, values, count, op, type); });
}

void select_in(const char* call, int scope, void* record, int bytes, const char* op, int type, int contributes) {
  in_scope(call, scope, {}, [&](const Party& party) { select(party, record, bytes, op, type, contributes != 0); });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define PLENUM_REDUCTION_CALLS(name, T, type)                                             \
  void armci_msg_##name(T* values, int count, const char* op) {                           \
    reduce_in(__func__, SCOPE_ALL, values, count, op, type);                              \
  }                                                                                       \
  void armci_msg_group_##name(T* values, int count, const char* op, ARMCI_Group* group) { \
    reduce_in(__func__, SCOPE_ALL, values, count, op, type, group);                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void parmci_msg_barrier() {
  in_scope("armci_msg_barrier", SCOPE_ALL, {}, [](const Party& party) { party.group().barrier(); });
}
[[gnu::weak, gnu::alias("parmci_msg_barrier")]] void armci_msg_barrier();

void parmci_msg_group_barrier(ARMCI_Group* group) {
  in_scope("armci_msg_group_barrier", SCOPE_ALL, group, [](const Party& party) { party.group().barrier(); });
}
[[gnu::weak, gnu::alias("parmci_msg_group_barrier")]] void armci_msg_group_barrier(ARMCI_Group* group);

void armci_msg_bcast(void* buffer, int bytes, int root) { broadcast_in(__func__, SCOPE_ALL, buffer, bytes, root); }
void armci_msg_brdcst(void* buffer, int bytes, int root) { broadcast_in(__func__, SCOPE_ALL, buffer, bytes, root); }

void armci_msg_bcast_scope(int scope, void* buffer, int bytes, int root) {
  broadcast_in(__func__, scope, buffer, bytes, root);
}

void armci_msg_group_bcast_scope(int scope, void* buffer, int bytes, int root, ARMCI_Group* group) {
  broadcast_in(__func__, scope, buffer, bytes, root, group);
}

PLENUM_REDUCTION_CALLS(igop, int, ARMCI_INT)
PLENUM_REDUCTION_CALLS(lgop, long, ARMCI_LONG)
PLENUM_REDUCTION_CALLS(llgop, long long, ARMCI_LONG_LONG)
PLENUM_REDUCTION_CALLS(fgop, float, ARMCI_FLOAT)
PLENUM_REDUCTION_CALLS(dgop, double, ARMCI_DOUBLE)

void armci_msg_gop_scope(int scope, void* values, int count, const char* op, int type) {
  reduce_in(__func__, scope, values, count, op, type);
}

void armci_msg_group_gop_scope(int scope, void* values, int count, const char* op, int type, ARMCI_Group* group) {
  reduce_in(__func__, scope, values, count, op, type, group);
}

void armci_msg_reduce(void* values, int count, const char* op, int type) {
  reduce_in(__func__, SCOPE_ALL, values, count, op, type);
}

void armci_msg_reduce_scope(int scope, void* values, int count, const char* op, int type) {
  reduce_in(__func__, scope, values, count, op, type);
}

void armci_msg_sel(void* record, int bytes, const char* op, int type, int contributes) {
  select_in(__func__, SCOPE_ALL, record, bytes, op, type, contributes);
}

void armci_msg_sel_scope(int scope, void* record, int bytes, const char* op, int type, int contributes) {
  select_in(__func__, scope, record, bytes, op, type, contributes);
}
}
