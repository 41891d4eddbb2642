/* Takes a snapshot and fails, unless it has restored one. */
#include <plenum/plenum.h>
#include <stdio.h>

static int square(int64_t i, void* result, void* context) {
  (void)context;
  *(int64_t*)result = i * i;
  return PLENUM_OK;
}

static int add(int64_t i, const void* result, void* sums) {
  return plenum_put(*(plenum_array*)sums, &i, PLENUM_INT64, result);
}

static int body(plenum_runtime runtime, void* context) {
  plenum_array squares;
  plenum_pool pool;
  plenum_checkpoint checkpoint;
  int restored = 0;
  int64_t last = 0;
  (void)context;
  plenum_check(plenum_array_create(runtime.world, "squares", PLENUM_INT64, 1, (int64_t[]){10}, NULL, &squares));
  plenum_check(plenum_pool_create(runtime.world, "resumable=true", &pool));
  plenum_check(plenum_checkpoint_create(runtime.world, &(plenum_dataset){.name = "squares", .array = squares}, 1,
                                        &checkpoint, &restored));
  if (!restored) {
    plenum_check(plenum_stream(pool, 10, square, &squares, PLENUM_INT64, add));
    plenum_check(plenum_checkpoint_offer(checkpoint));
    return PLENUM_ERROR;
  }
  plenum_check(plenum_get(squares, (int64_t[]){9}, PLENUM_INT64, &last));
  printf("%d\n", (int)last);
  return plenum_checkpoint_free(&checkpoint);
}

int main(int argc, char** argv) { return plenum_run(argc, argv, NULL, body, NULL); }
