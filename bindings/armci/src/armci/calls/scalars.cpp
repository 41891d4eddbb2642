// Transfers of single values, and atomics.

#include "armci/library.hpp"

using namespace plenum::armci;

namespace {

template <class T>
T get_value(const char* call, const void* from, int proc) {
  T value{};
  carry_out(call, [&](const Library& library) { library.transfers.get(proc, from, &value, Strides(sizeof value)); });
  return value;
}

template <class T>
int put_value(const char* call, T value, const void* to, int proc) {
  return carry_out(call,
                   [&](const Library& library) { library.transfers.put(proc, to, &value, Strides(sizeof value)); });
}

template <class T>
void read_modify_write(const Transfers& transfers, bool swaps, void* local, const void* remote, int addend, int proc) {
  using Atomic = plenum::dsm::Window::Atomic;
  T& value = *static_cast<T*>(given("the local value", local));
  value = static_cast<T>(
      transfers.atomic(proc, remote, sizeof value, swaps ? Atomic::swap : Atomic::add, swaps ? value : addend));
}

}  // namespace

#define PLENUM_VALUE_CALLS(Name, T)                                                                          \
  T PARMCI_GetValue##Name(void* from, int proc) { return get_value<T>("ARMCI_GetValue" #Name, from, proc); } \
  int PARMCI_PutValue##Name(T value, void* to, int proc) {                                                   \
    return put_value("ARMCI_PutValue" #Name, value, to, proc);                                               \
  }                                                                                                          \
  int PARMCI_NbPutValue##Name(T value, void* to, int proc, armci_hdl_t*) {                                   \
    return put_value("ARMCI_NbPutValue" #Name, value, to, proc);                                             \
  }                                                                                                          \
  PLENUM_PROFILED(GetValue##Name);                                                                           \
  PLENUM_PROFILED(PutValue##Name);                                                                           \
  PLENUM_PROFILED(NbPutValue##Name)

extern "C" {

PLENUM_VALUE_CALLS(Int, int);
PLENUM_VALUE_CALLS(Long, long);
PLENUM_VALUE_CALLS(Float, float);
PLENUM_VALUE_CALLS(Double, double);

int PARMCI_Rmw(int operation, void* local, void* remote, int addend, int proc) {
  return carry_out("ARMCI_Rmw", [&](const Library& library) {
    const bool swaps = operation == ARMCI_SWAP || operation == ARMCI_SWAP_LONG;
    if (operation == ARMCI_FETCH_AND_ADD || operation == ARMCI_SWAP)
      return read_modify_write<int>(library.transfers, swaps, local, remote, addend, proc);
    if (operation == ARMCI_FETCH_AND_ADD_LONG || operation == ARMCI_SWAP_LONG)
      return read_modify_write<long>(library.transfers, swaps, local, remote, addend, proc);
    refuse("there is no operation {}; use ARMCI_FETCH_AND_ADD, ARMCI_SWAP or their _LONG forms", operation);
  });
}
PLENUM_PROFILED(Rmw);
}
