/* interop-copy FROM TO NAME TYPE...: loads each dataset as a plenum_type, and saves those that load.
   Every floating-point trap is on while it does. */
#include <fenv.h>
#include <plenum/plenum.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DATASETS = 100 };

static void set_traps(void) {
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
}

static int untrapped(int status) {
  if (fetestexcept(FE_ALL_EXCEPT) != 0) fprintf(stderr, "a floating-point exception was raised\n");
  fedisableexcept(FE_ALL_EXCEPT);
  return status;
}

static int load(plenum_group world, const char* file, plenum_type type, plenum_dataset* dataset) {
  int dimensions = 0;
  int64_t shape[4];
  set_traps();
  int status = untrapped(plenum_saved_shape(world, file, dataset->name, &dimensions, shape));
  if (status != PLENUM_OK) return status;
  status = dimensions == 0 ? plenum_variable_create(world, dataset->name, type, NULL, &dataset->variable)
                           : plenum_array_create(world, dataset->name, type, dimensions, shape, NULL, &dataset->array);
  if (status != PLENUM_OK) return status;
  set_traps();
  return untrapped(plenum_load(world, file, dataset, 1));
}

static int copy(plenum_runtime runtime, void* context) {
  char** argv = context;
  plenum_dataset loaded[MOST_DATASETS];
  int count = 0, rank = 0;
  plenum_check(plenum_group_rank(runtime.world, &rank));
  for (char** next = argv + 3; *next != NULL && count < MOST_DATASETS; next += 2) {
    loaded[count] = (plenum_dataset){.name = next[0]};
    if (load(runtime.world, argv[1], atoi(next[1]), &loaded[count]) == PLENUM_OK) {
      ++count;
    } else if (rank == 0) {
      printf("%s\t%s\n", next[0], plenum_last_error());
    }
  }
  set_traps();
  return untrapped(plenum_save(runtime.world, argv[2], loaded, count));
}

int main(int argc, char** argv) { return argc >= 3 && argc % 2 == 1 ? plenum_run(argc, argv, NULL, copy, argv) : 2; }
