/* Algebra on whole arrays and on patches. Link Plenum::c_algebra. Each call has the meaning of its namesake in
   <plenum/algebra.hpp>: it is collective over the group of the array that it writes, and a barrier before and after.
   Give an array as plenum_whole(array), and a box of one as plenum_patch_of(array, begin, end). `type` is that of the
   numbers, and must be the arrays'. */
#ifndef PLENUM_ALGEBRA_H
#define PLENUM_ALGEBRA_H

#include <plenum/plenum.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLENUM_AS_IS = 701, PLENUM_TRANSPOSED };

int plenum_algebra_fill(plenum_patch a, plenum_type type, const void* value);
int plenum_algebra_scale(plenum_patch a, plenum_type type, const void* alpha);
int plenum_algebra_copy(plenum_patch from, plenum_patch to);
/* c = alpha a + beta b, where c may be a or b. */
int plenum_algebra_add(plenum_type type, const void* alpha, plenum_patch a, const void* beta, plenum_patch b,
                       plenum_patch c);
/* Conjugates a. Collective over a's group. */
int plenum_algebra_dot(plenum_patch a, plenum_patch b, plenum_type type, void* result);
int plenum_algebra_transpose(plenum_patch from, plenum_patch to);
int plenum_algebra_symmetrize(plenum_patch a);
/* c = alpha a b + beta c, where each factor is PLENUM_AS_IS or PLENUM_TRANSPOSED. A vector is a column. */
int plenum_algebra_multiply(plenum_type type, const void* alpha, plenum_patch a, plenum_patch b, const void* beta,
                            plenum_patch c, int form_of_a, int form_of_b);
/* Fills the outer `width` layers from the opposite side of what lies within them. */
int plenum_algebra_wrap(plenum_patch a, int64_t width);

#ifdef __cplusplus
}
#endif

#endif
