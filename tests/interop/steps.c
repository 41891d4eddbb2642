/* interop-steps FROM TO NAME CORNER SHAPE...: loads a part of each dataset as doubles, and saves it with attributes, as
   "part0", "part1" and so on. A corner or a shape is a list such as 3,0,0. An empty shape means a variable. */
#include <plenum/plenum.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PARTS = 100, MOST_INDICES = 8 };

static int read_list(char* text, int64_t* numbers) {
  int count = 0;
  while (*text != '\0' && count < MOST_INDICES) {
    numbers[count++] = strtol(text, &text, 10);
    if (*text != '\0') ++text;
  }
  return count;
}

static int steps(plenum_runtime runtime, void* context) {
  char** argv = context;
  static const int16_t level = -3;
  static const float height = 2.5F;
  const plenum_attribute attributes[] = {{.name = "units", .text = "replaced by the next"},
                                         {.name = "units", .text = "µm"},
                                         {.name = "empty", .text = ""},
                                         {.name = "level", .type = PLENUM_INT16, .number = &level},
                                         {.name = "höhe", .type = PLENUM_FLOAT, .number = &height}};
  plenum_part loaded[MOST_PARTS];
  char names[MOST_PARTS][16];
  int count = 0, number = 0, rank = 0;
  plenum_check(plenum_group_rank(runtime.world, &rank));
  for (char** next = argv + 3; *next != NULL && number < MOST_PARTS; next += 3, ++number) {
    int64_t corner[MOST_INDICES], shape[MOST_INDICES];
    const int dimensions = read_list(next[2], shape);
    plenum_part part = {.name = next[0], .at = corner, .at_count = read_list(next[1], corner)};
    plenum_array array = {0};
    plenum_check(dimensions == 0
                     ? plenum_variable_create(runtime.world, "part", PLENUM_DOUBLE, NULL, &part.variable)
                     : plenum_array_create(runtime.world, "part", PLENUM_DOUBLE, dimensions, shape, NULL, &array));
    part.patch = plenum_whole(array);
    snprintf(names[count], sizeof names[count], "part%d", number);
    if (plenum_load_parts(runtime.world, argv[1], &part, 1) != PLENUM_OK) {
      if (rank == 0) printf("%s\t%s\n", names[count], plenum_last_error());
      continue;
    }
    loaded[count] = (plenum_part){names[count], part.patch, part.variable, NULL, 0, attributes, 5};
    ++count;
  }
  return plenum_save_parts(runtime.world, argv[2], loaded, count, PLENUM_EXISTING_KEEP);
}

int main(int argc, char** argv) { return argc >= 3 && argc % 3 == 0 ? plenum_run(argc, argv, NULL, steps, argv) : 2; }
