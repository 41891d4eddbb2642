/* Prints what an object file takes over from armci.h, to be compared between two such headers. */
#include <armci.h>
#include <stddef.h>
#include <stdio.h>

#define SHOW(value) printf("%s = %ld\n", #value, (long)(value))

int main(void) {
  SHOW(sizeof(armci_size_t)), SHOW(sizeof(armci_domain_t)), SHOW(sizeof(armci_hdl_t));
  SHOW(sizeof(ARMCI_Group)), SHOW(offsetof(ARMCI_Group, comm));
  SHOW(offsetof(ARMCI_Group, rank)), SHOW(offsetof(ARMCI_Group, size));
  SHOW(sizeof(armci_giov_t)), SHOW(offsetof(armci_giov_t, src_ptr_array)), SHOW(offsetof(armci_giov_t, dst_ptr_array));
  SHOW(offsetof(armci_giov_t, bytes)), SHOW(offsetof(armci_giov_t, ptr_array_len));
  SHOW(ARMCI_ACC_INT), SHOW(ARMCI_ACC_LNG), SHOW(ARMCI_ACC_FLT);
  SHOW(ARMCI_ACC_DBL), SHOW(ARMCI_ACC_CPL), SHOW(ARMCI_ACC_DCP);
  SHOW(ARMCI_FETCH_AND_ADD), SHOW(ARMCI_FETCH_AND_ADD_LONG), SHOW(ARMCI_SWAP), SHOW(ARMCI_SWAP_LONG);
  SHOW(ARMCI_INT), SHOW(ARMCI_LONG), SHOW(ARMCI_LONG_LONG), SHOW(ARMCI_FLOAT), SHOW(ARMCI_DOUBLE);
  SHOW(SCOPE_ALL), SHOW(SCOPE_NODE), SHOW(SCOPE_MASTERS), SHOW(ARMCI_DOMAIN_SMP);
  return 0;
}
