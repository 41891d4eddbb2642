// Starting and ending, and where ranks are.

#include "armci/library.hpp"

using namespace plenum::armci;

namespace {

int start_armci(const char* call, MPI_Comm comm) {
  guarded(call, [&] { Library::start(comm); });
  return 0;
}

template <class F>
int ask_nodes(const char* call, armci_domain_t kind, F question) {
  return carry_out(call, [&](const Library& library) -> int {
    if (kind != ARMCI_DOMAIN_SMP) refuse("there is no kind of domain {}; use ARMCI_DOMAIN_SMP", kind);
    return question(library);
  });
}

int node_of_rank(const Library& library, int proc) {
  check_rank(proc, library.ranks);
  return library.nodes.of(proc);
}

int checked_node(const Library& library, int node) {
  if (node >= library.nodes.count())
    refuse("there is no node {}: the job has nodes 0 to {}", node, library.nodes.count() - 1);
  return node < 0 ? library.nodes.of(library.rank) : node;
}

int is_on_own_node(const char* call, armci_domain_t kind, int proc) {
  return ask_nodes(call, kind, [&](const Library& library) {
    return node_of_rank(library, proc) == library.nodes.of(library.rank);
  });
}

}  // namespace

extern "C" {

int PARMCI_Init() { return start_armci("ARMCI_Init", MPI_COMM_WORLD); }
PLENUM_PROFILED(Init);

int PARMCI_Init_args(int*, char***) { return start_armci("ARMCI_Init_args", MPI_COMM_WORLD); }
PLENUM_PROFILED(Init_args);

int PARMCI_Init_thread(int) { return start_armci("ARMCI_Init_thread", MPI_COMM_WORLD); }
PLENUM_PROFILED(Init_thread);

int PARMCI_Init_thread_comm(int, MPI_Comm world) { return start_armci("ARMCI_Init_thread_comm", world); }
PLENUM_PROFILED(Init_thread_comm);

int PARMCI_Init_mpi_comm(MPI_Comm world) {
  start_armci("ARMCI_Init_mpi_comm", world);
  return 1;
}
PLENUM_PROFILED(Init_mpi_comm);

int PARMCI_Initialized() { return Library::running() != nullptr ? 1 : 0; }
PLENUM_PROFILED(Initialized);

int PARMCI_Finalize() {
  guarded("ARMCI_Finalize", Library::finish);
  return 0;
}
PLENUM_PROFILED(Finalize);

/// A domain's memory has no name, and so goes with its processes.
void ARMCI_Cleanup() {}

void ARMCI_Error(const char* message, int code) {
  end_job(fmt::format("ARMCI_Error: {} (code {})", message != nullptr ? message : "", code), code);
}

void armci_msg_abort(int code) { end_job(fmt::format("armci_msg_abort with code {}", code), code); }

int armci_domain_count(armci_domain_t kind) {
  return ask_nodes(__func__, kind, [](const Library& library) { return library.nodes.count(); });
}

int armci_domain_my_id(armci_domain_t kind) {
  return ask_nodes(__func__, kind, [](const Library& library) { return library.nodes.of(library.rank); });
}

int armci_domain_id(armci_domain_t kind, int proc) {
  return ask_nodes(__func__, kind, [&](const Library& library) { return node_of_rank(library, proc); });
}

int armci_domain_nprocs(armci_domain_t kind, int node) {
  return ask_nodes(__func__, kind, [&](const Library& library) {
    checked_node(library, node);
    return library.nodes.size();
  });
}

int armci_domain_glob_proc_id(armci_domain_t kind, int node, int rank_in_node) {
  return ask_nodes(__func__, kind, [&](const Library& library) {
    const int checked = checked_node(library, node);
    check_rank(rank_in_node, library.nodes.size(), "the node");
    return library.nodes.first_rank(checked) + rank_in_node;
  });
}

int armci_domain_same_id(armci_domain_t kind, int proc) { return is_on_own_node(__func__, kind, proc); }
int ARMCI_Same_node(int proc) { return is_on_own_node(__func__, ARMCI_DOMAIN_SMP, proc); }
}
