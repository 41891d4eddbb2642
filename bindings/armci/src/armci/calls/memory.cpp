#include "armci/library.hpp"

#include <cstdlib>
#include <cstring>

using namespace plenum::armci;

namespace {

/// In the world, unless a group is given.
int allocate_shares(const char* call, void** addresses, armci_size_t bytes, std::optional<ARMCI_Group*> group = {}) {
  return carry_out(call, [&](Library& library) {
    check_count("the number of bytes", bytes);
    library.allocations.allocate(group ? library.groups.find(*group) : library.groups.world(), bytes,
                                 given("the list of addresses", addresses));
  });
}

int free_shares(const char* call, void* own, std::optional<ARMCI_Group*> group = {}) {
  return carry_out(call, [&](Library& library) {
    library.fence();
    library.allocations.free(group ? *library.groups.find(*group) : library.world(), own);
  });
}

}  // namespace

extern "C" {

int PARMCI_Malloc(void** addresses, armci_size_t bytes) { return allocate_shares("ARMCI_Malloc", addresses, bytes); }
PLENUM_PROFILED(Malloc);

int PARMCI_Malloc_group(void** addresses, armci_size_t bytes, ARMCI_Group* group) {
  return allocate_shares("ARMCI_Malloc_group", addresses, bytes, group);
}
PLENUM_PROFILED(Malloc_group);

int PARMCI_Malloc_memdev(void** addresses, armci_size_t bytes, const char*) {
  return allocate_shares("ARMCI_Malloc_memdev", addresses, bytes);
}
PLENUM_PROFILED(Malloc_memdev);

int PARMCI_Malloc_group_memdev(void** addresses, armci_size_t bytes, ARMCI_Group* group, const char*) {
  return allocate_shares("ARMCI_Malloc_group_memdev", addresses, bytes, group);
}
PLENUM_PROFILED(Malloc_group_memdev);

int PARMCI_Free(void* own) { return free_shares("ARMCI_Free", own); }
PLENUM_PROFILED(Free);

int PARMCI_Free_group(void* own, ARMCI_Group* group) { return free_shares("ARMCI_Free_group", own, group); }
PLENUM_PROFILED(Free_group);

int PARMCI_Free_memdev(void* own) { return free_shares("ARMCI_Free_memdev", own); }
PLENUM_PROFILED(Free_memdev);

/// Null if there is no room: Global Arrays' matrix product then asks for less.
void* PARMCI_Malloc_local(armci_size_t bytes) {
  constexpr std::size_t cache_line = 64;
  guarded("ARMCI_Malloc_local", [&] { check_count("the number of bytes", bytes); });
  void* memory = nullptr;
  return posix_memalign(&memory, cache_line, bytes) == 0 ? memory : nullptr;
}
PLENUM_PROFILED(Malloc_local);

int PARMCI_Free_local(void* memory) {
  std::free(memory);
  return 0;
}
PLENUM_PROFILED(Free_local);

// A share has no second copy to bring up to date.
void PARMCI_Access_begin(void*) { std::atomic_thread_fence(std::memory_order_acquire); }
PLENUM_PROFILED(Access_begin);

void PARMCI_Access_end(void*) { std::atomic_thread_fence(std::memory_order_release); }
PLENUM_PROFILED(Access_end);

void ARMCI_Copy(void* from, void* to, int bytes) {
  guarded(__func__, [&] {
    check_count("the number of bytes", bytes);
    if (bytes > 0) std::memmove(given("the destination", to), given("the source", from), bytes);
  });
}

int ARMCI_Uses_shm() { return 1; }

int ARMCI_Uses_shm_grp(ARMCI_Group*) { return 1; }

/// A hint for ports that reserve their memory in advance.
void ARMCI_Set_shm_limit(unsigned long) {}
}
