/* Calls that ARMCI-MPI adds to ARMCI. */
#ifndef PLENUM_ARMCIX_H
#define PLENUM_ARMCIX_H

#include "armci.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As MPI_Comm_split and MPI_Comm_dup. */
int ARMCIX_Group_split(ARMCI_Group* parent, int color, int key, ARMCI_Group* group);
int ARMCIX_Group_dup(ARMCI_Group* parent, ARMCI_Group* group);

/* Any number of sets of mutexes. `proc` is a member of the set's group, by its rank in the world. */
typedef struct armcix_mutexes* armcix_mutex_hdl_t;
armcix_mutex_hdl_t ARMCIX_Create_mutexes_hdl(int count, ARMCI_Group* group);
int ARMCIX_Destroy_mutexes_hdl(armcix_mutex_hdl_t set);
void ARMCIX_Lock_hdl(armcix_mutex_hdl_t set, int mutex, int proc);
int ARMCIX_Trylock_hdl(armcix_mutex_hdl_t set, int mutex, int proc); /* returns 0 if it locked, and 1 if not */
void ARMCIX_Unlock_hdl(armcix_mutex_hdl_t set, int mutex, int proc);

/* Never needed: servers make progress on their own. */
void ARMCIX_Progress(void);

#ifdef __cplusplus
}
#endif

#endif
