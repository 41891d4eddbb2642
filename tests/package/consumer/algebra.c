/* Prints 24. */
#include <plenum/algebra.h>
#include <stdio.h>

static int square(plenum_runtime runtime, void* context) {
  const int64_t shape[] = {2, 2};
  const double one = 1, three = 3;
  double sum = 0;
  plenum_array a, b;
  (void)context;
  plenum_check(plenum_array_create(runtime.world, "a", PLENUM_DOUBLE, 2, shape, NULL, &a));
  plenum_check(plenum_array_create(runtime.world, "b", PLENUM_DOUBLE, 2, shape, NULL, &b));
  plenum_check(plenum_algebra_fill(plenum_whole(a), PLENUM_DOUBLE, &one));
  plenum_check(plenum_algebra_multiply(PLENUM_DOUBLE, &three, plenum_whole(a), plenum_whole(a), &one, plenum_whole(b),
                                       PLENUM_AS_IS, PLENUM_AS_IS));
  plenum_check(plenum_algebra_dot(plenum_whole(a), plenum_whole(b), PLENUM_DOUBLE, &sum));
  printf("%g\n", sum);
  return PLENUM_OK;
}

int main(int argc, char** argv) { return plenum_run(argc, argv, NULL, square, NULL); }
