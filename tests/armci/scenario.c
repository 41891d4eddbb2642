/* An ARMCI program that starts MPI as Global Arrays does. Its last rank then makes the mistake that the argument names,
 * while the others wait. Without a mistake it prints "done". */
#include <armci.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char* scenario = "";
static int is(const char* name) { return strcmp(scenario, name) == 0; }

static void misuse_memory(char* share, char* freed, int me) {
  char buffer[256] = {0};
  double one = 1;
  int strides[] = {512}, near[] = {8}, counts[] = {8, 3};
  void *from = buffer, *to = buffer;
  armci_giov_t vector = {&from, &to, 8, 1};
  if (is("stack")) ARMCI_Get(buffer, buffer, 8, 0);
  if (is("past-the-end")) ARMCI_Put(buffer, share + 990, 16, 0);
  if (is("strides-past-the-end")) ARMCI_GetS(share, strides, buffer, near, counts, 1, 0);
  if (is("vector")) ARMCI_PutV(&vector, 1, 0);
  if (is("wrong-owner")) ARMCI_Get(share, buffer, 8, me);
  if (is("freed")) ARMCI_Get(freed, buffer, 8, 0);
  if (is("free-inside")) ARMCI_Free(share + 8);
  if (is("rank")) ARMCI_Get(share, buffer, 8, 99);
  if (is("negative")) ARMCI_Put(buffer, share, -8, 0);
  if (is("type")) ARMCI_Acc(42, &one, buffer, share, 8, 0);
  if (is("misaligned")) ARMCI_Rmw(ARMCI_SWAP, buffer, share + 3, 0, 0);
}

static void misuse_others(int me) {
  ARMCI_Group group;
  int ranks[] = {me, 99};
  memset(&group, 0, sizeof group);
  if (is("unmade-group")) armci_msg_group_barrier(&group);
  if (is("group-rank")) ARMCI_Group_create(2, ranks, &group);
  if (is("freed-group")) {
    ARMCI_Group_create(1, ranks, &group);
    ARMCI_Group_free(&group);
    armci_msg_group_barrier(&group);
  }
  if (is("operation")) armci_msg_igop(ranks, 1, "mean");
  if (is("mismatch")) armci_msg_igop(ranks, 1, "+");
  if (is("mutex")) ARMCI_Lock(2, 0);
  if (is("unlock")) ARMCI_Unlock(1, 0);
  if (is("error")) ARMCI_Error("the basis set is missing", 17);
}

int main(int argc, char** argv) {
  void *shares[16], *freed[16];
  int provided = 0;
  if (argc > 1) scenario = argv[1];
  is("funneled") ? MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided) : MPI_Init(&argc, &argv);
  if (is("early")) ARMCI_Barrier();
  ARMCI_Init();
  const int me = armci_msg_me(), is_last = me == armci_msg_nproc() - 1;

  ARMCI_Malloc(shares, is("huge") && is_last ? 1L << 43 : is("vast") ? 1L << 62 : 1000);
  ARMCI_Create_mutexes(2);
  ARMCI_Malloc(freed, 1000);
  ARMCI_Free(freed[me]);
  if (is_last) {
    misuse_memory(shares[0], freed[0], me);
    misuse_others(me);
    ARMCI_PutValueInt(7, shares[0], 0);
  }
  if (is("error")) MPI_Barrier(MPI_COMM_WORLD);
  ARMCI_Barrier();
  /* A program that this one starts must not inherit the thread level. */
  if (me == 0 && *(int*)shares[0] == 7 && getenv("OMPI_MPI_THREAD_LEVEL") == NULL) puts("done");
  if (!is("unfinished")) ARMCI_Finalize();
  MPI_Finalize();
  return 0;
}
