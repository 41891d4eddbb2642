/* ARMCI's messages and collective calls. */
#include "armci.h"

#ifndef PLENUM_ARMCI_MESSAGE_H
#define PLENUM_ARMCI_MESSAGE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Who takes part: every member, those on the caller's node, or the first on each node. */
enum { SCOPE_ALL, SCOPE_NODE, SCOPE_MASTERS };
enum { ARMCI_INT, ARMCI_LONG, ARMCI_LONG_LONG, ARMCI_FLOAT, ARMCI_DOUBLE };

int armci_msg_me(void);
int armci_msg_nproc(void);
void armci_msg_abort(int code);
double armci_timer(void);

/* These never match the program's own MPI messages. `received` may be null. */
void armci_msg_snd(int tag, void* buffer, int bytes, int to);
void armci_msg_rcv(int tag, void* buffer, int room, int* received, int from);
int armci_msg_rcvany(int tag, void* buffer, int room, int* received); /* returns the sender */
/* The caller's neighbours in a binary tree of the scope, or -1 where it has none. */
void armci_msg_bintree(int scope, int* root, int* up, int* left, int* right);

void armci_msg_barrier(void);
void armci_msg_group_barrier(ARMCI_Group* group);

/* `root` is a rank of the world, in a group too. */
void armci_msg_bcast(void* buffer, int bytes, int root);
void armci_msg_brdcst(void* buffer, int bytes, int root);
void armci_msg_bcast_scope(int scope, void* buffer, int bytes, int root);
void armci_msg_group_bcast_scope(int scope, void* buffer, int bytes, int root, ARMCI_Group* group);

/* Reductions, in place. `op` is +, *, min, max, absmin or absmax, and for integers also &&, ||, & or and, and | or or.
 */
void armci_msg_igop(int* values, int count, const char* op);
void armci_msg_lgop(long* values, int count, const char* op);
void armci_msg_llgop(long long* values, int count, const char* op);
void armci_msg_fgop(float* values, int count, const char* op);
void armci_msg_dgop(double* values, int count, const char* op);
void armci_msg_gop_scope(int scope, void* values, int count, const char* op, int type);
void armci_msg_reduce(void* values, int count, const char* op, int type);
void armci_msg_reduce_scope(int scope, void* values, int count, const char* op, int type);
void armci_msg_group_igop(int* values, int count, const char* op, ARMCI_Group* group);
void armci_msg_group_lgop(long* values, int count, const char* op, ARMCI_Group* group);
void armci_msg_group_llgop(long long* values, int count, const char* op, ARMCI_Group* group);
void armci_msg_group_fgop(float* values, int count, const char* op, ARMCI_Group* group);
void armci_msg_group_dgop(double* values, int count, const char* op, ARMCI_Group* group);
void armci_msg_group_gop_scope(int scope, void* values, int count, const char* op, int type, ARMCI_Group* group);

/* Each record begins with a key of `type`. All get the contributed one with the "min" or "max" key, the first of
 * equals. */
void armci_msg_sel(void* record, int bytes, const char* op, int type, int contributes);
void armci_msg_sel_scope(int scope, void* record, int bytes, const char* op, int type, int contributes);

#ifdef __cplusplus
}
#endif

#endif
