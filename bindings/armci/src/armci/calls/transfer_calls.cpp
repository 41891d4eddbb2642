// Contiguous, strided and vector transfers.

#include "armci/library.hpp"

#include <cstring>

using namespace plenum::armci;

namespace {

/// One end of a strided transfer.
struct Side {
  void* address;
  const int* strides = nullptr;
};

/// An accumulate's arguments.
struct Scaling {
  int type;
  const void* scale;
};

std::optional<Sum> sum_for(const std::optional<Scaling>& scaling) {
  return scaling ? std::optional(sum_of(scaling->type, scaling->scale)) : std::nullopt;
}

int get_strided(const char* call, Side from, Side to, const int* count, int levels, int proc, Ending ending = {}) {
  return carry_out(call, [&](const Library& library) {
    library.transfers.get(proc, from.address, to.address, Strides(from.strides, to.strides, count, levels), ending);
  });
}

int put_strided(const char* call, Side from, Side to, const int* count, int levels, int proc,
                std::optional<Scaling> scaling = {}) {
  return carry_out(call, [&](const Library& library) {
    library.transfers.put(proc, to.address, from.address, Strides(to.strides, from.strides, count, levels),
                          sum_for(scaling));
  });
}

int raise_flag(const char* call, int* flag, int value, int proc) {
  return carry_out(call, [&](const Library& library) {
    library.transfers.atomic(proc, flag, sizeof value, plenum::dsm::Window::Atomic::swap, value);
  });
}

int get_vectors(const char* call, const armci_giov_t* vectors, int count, int proc, Ending ending = {}) {
  return carry_out(call, [&](const Library& library) { library.transfers.gather(proc, vectors, count, ending); });
}

int put_vectors(const char* call, const armci_giov_t* vectors, int count, int proc,
                std::optional<Scaling> scaling = {}) {
  return carry_out(call,
                   [&](const Library& library) { library.transfers.scatter(proc, vectors, count, sum_for(scaling)); });
}

void copy_packed(const char* call, Side side, const int* count, int levels, char* buffer, bool packs) {
  guarded(call, [&] {
    const Strides strides(side.strides, side.strides, count, levels);
    if (strides.is_empty()) return;
    given("the buffer", buffer);
    auto* first = static_cast<std::byte*>(given("the strided memory", side.address));
    strides.for_each_local_row(first, [&](std::byte* row, std::size_t bytes) {
      packs ? std::memcpy(buffer, row, bytes) : std::memcpy(row, buffer, bytes);
      buffer += bytes;
    });
  });
}

}  // namespace

extern "C" {

int PARMCI_Get(void* from, void* to, int bytes, int proc) {
  return get_strided("ARMCI_Get", {from}, {to}, &bytes, 0, proc);
}
PLENUM_PROFILED(Get);

int PARMCI_Put(void* from, void* to, int bytes, int proc) {
  return put_strided("ARMCI_Put", {from}, {to}, &bytes, 0, proc);
}
PLENUM_PROFILED(Put);

int PARMCI_Acc(int type, void* scale, void* from, void* to, int bytes, int proc) {
  return put_strided("ARMCI_Acc", {from}, {to}, &bytes, 0, proc, Scaling{type, scale});
}
PLENUM_PROFILED(Acc);

int PARMCI_NbGet(void* from, void* to, int bytes, int proc, armci_hdl_t* handle) {
  return get_strided("ARMCI_NbGet", {from}, {to}, &bytes, 0, proc, {false, handle});
}
PLENUM_PROFILED(NbGet);

int PARMCI_NbPut(void* from, void* to, int bytes, int proc, armci_hdl_t*) {
  return put_strided("ARMCI_NbPut", {from}, {to}, &bytes, 0, proc);
}
PLENUM_PROFILED(NbPut);

int PARMCI_NbAcc(int type, void* scale, void* from, void* to, int bytes, int proc, armci_hdl_t*) {
  return put_strided("ARMCI_NbAcc", {from}, {to}, &bytes, 0, proc, Scaling{type, scale});
}
PLENUM_PROFILED(NbAcc);

int PARMCI_GetS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc) {
  return get_strided("ARMCI_GetS", {from, from_strides}, {to, to_strides}, count, levels, proc);
}
PLENUM_PROFILED(GetS);

int PARMCI_PutS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc) {
  return put_strided("ARMCI_PutS", {from, from_strides}, {to, to_strides}, count, levels, proc);
}
PLENUM_PROFILED(PutS);

int PARMCI_AccS(int type, void* scale, void* from, int from_strides[], void* to, int to_strides[], int count[],
                int levels, int proc) {
  return put_strided("ARMCI_AccS", {from, from_strides}, {to, to_strides}, count, levels, proc, Scaling{type, scale});
}
PLENUM_PROFILED(AccS);

int PARMCI_NbGetS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc,
                  armci_hdl_t* handle) {
  return get_strided("ARMCI_NbGetS", {from, from_strides}, {to, to_strides}, count, levels, proc, {false, handle});
}
PLENUM_PROFILED(NbGetS);

int PARMCI_NbPutS(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int proc,
                  armci_hdl_t*) {
  return put_strided("ARMCI_NbPutS", {from, from_strides}, {to, to_strides}, count, levels, proc);
}
PLENUM_PROFILED(NbPutS);

int PARMCI_NbAccS(int type, void* scale, void* from, int from_strides[], void* to, int to_strides[], int count[],
                  int levels, int proc, armci_hdl_t*) {
  return put_strided("ARMCI_NbAccS", {from, from_strides}, {to, to_strides}, count, levels, proc, Scaling{type, scale});
}
PLENUM_PROFILED(NbAccS);

int PARMCI_Put_flag(void* from, void* to, int bytes, int* flag, int value, int proc) {
  put_strided("ARMCI_Put_flag", {from}, {to}, &bytes, 0, proc);
  return raise_flag("ARMCI_Put_flag", flag, value, proc);
}
PLENUM_PROFILED(Put_flag);

int PARMCI_PutS_flag(void* from, int from_strides[], void* to, int to_strides[], int count[], int levels, int* flag,
                     int value, int proc) {
  put_strided("ARMCI_PutS_flag", {from, from_strides}, {to, to_strides}, count, levels, proc);
  return raise_flag("ARMCI_PutS_flag", flag, value, proc);
}
PLENUM_PROFILED(PutS_flag);

int PARMCI_GetV(armci_giov_t* vectors, int count, int proc) { return get_vectors("ARMCI_GetV", vectors, count, proc); }
PLENUM_PROFILED(GetV);

int PARMCI_PutV(armci_giov_t* vectors, int count, int proc) { return put_vectors("ARMCI_PutV", vectors, count, proc); }
PLENUM_PROFILED(PutV);

int PARMCI_AccV(int type, void* scale, armci_giov_t* vectors, int count, int proc) {
  return put_vectors("ARMCI_AccV", vectors, count, proc, Scaling{type, scale});
}
PLENUM_PROFILED(AccV);

int PARMCI_NbGetV(armci_giov_t* vectors, int count, int proc, armci_hdl_t* handle) {
  return get_vectors("ARMCI_NbGetV", vectors, count, proc, {false, handle});
}
PLENUM_PROFILED(NbGetV);

int PARMCI_NbPutV(armci_giov_t* vectors, int count, int proc, armci_hdl_t*) {
  return put_vectors("ARMCI_NbPutV", vectors, count, proc);
}
PLENUM_PROFILED(NbPutV);

int PARMCI_NbAccV(int type, void* scale, armci_giov_t* vectors, int count, int proc, armci_hdl_t*) {
  return put_vectors("ARMCI_NbAccV", vectors, count, proc, Scaling{type, scale});
}
PLENUM_PROFILED(NbAccV);

void armci_write_strided(void* from, int levels, int strides[], int count[], char* buffer) {
  copy_packed(__func__, {from, strides}, count, levels, buffer, true);
}

void armci_read_strided(void* to, int levels, int strides[], int count[], char* buffer) {
  copy_packed(__func__, {to, strides}, count, levels, buffer, false);
}
}
