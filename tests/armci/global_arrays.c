/* A Global Arrays program that knows nothing of Plenum, and checks its own results. */
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>
#include <stdio.h>

enum { n = 60, tile = 10, tiles = n / tile };

#define CHECK(condition) ((condition) ? (void)0 : GA_Error("not so: " #condition, __LINE__))

static int matrix(char* name) {
  int shape[] = {n, n};
  const int array = NGA_Create(C_DBL, 2, shape, name, NULL);
  GA_Zero(array);
  return array;
}

static double entry(int i, int j) { return (i * 7 + j * 3) % 11 - 5; }

static void fill_in_place(int array) {
  int lo[2], hi[2], width = 0;
  double* own = NULL;
  NGA_Distribution(array, GA_Nodeid(), lo, hi);
  if (lo[0] >= 0 && lo[0] <= hi[0]) {
    NGA_Access(array, lo, hi, &own, &width);
    for (int i = lo[0]; i <= hi[0]; ++i) {
      for (int j = lo[1]; j <= hi[1]; ++j) own[(i - lo[0]) * width + j - lo[1]] = entry(i, j);
    }
    NGA_Release_update(array, lo, hi);
  }
  GA_Sync();
}

/* As a Fock matrix is built: a shared counter deals out tiles, each of which is got, multiplied and accumulated. */
static void square_by_tiles(int density, int fock) {
  int one = 1, zero = 0, width = tile;
  const int counter = NGA_Create(C_LONG, 1, &one, "counter", NULL);
  GA_Zero(counter);
  for (long task; (task = NGA_Read_inc(counter, &zero, 1)) < tiles * tiles * tiles;) {
    const int i = task / tiles / tiles * tile, j = task / tiles % tiles * tile, k = task % tiles * tile;
    double a[tile][tile], b[tile][tile], c[tile][tile] = {{0}}, half = 0.5;
    ga_nbhdl_t handle;
    NGA_NbGet(density, (int[]){i, k}, (int[]){i + tile - 1, k + tile - 1}, a, &width, &handle);
    NGA_Get(density, (int[]){k, j}, (int[]){k + tile - 1, j + tile - 1}, b, &width);
    NGA_NbWait(&handle);
    for (int at = 0; at < tile * tile * tile; ++at)
      c[at / tile / tile][at % tile] += 2 * a[at / tile / tile][at / tile % tile] * b[at / tile % tile][at % tile];
    NGA_Acc(fock, (int[]){i, j}, (int[]){i + tile - 1, j + tile - 1}, c, &width, &half);
  }
  GA_Destroy(counter);
}

static void check_square(int array) {
  static double all[n][n];
  int width = n;
  NGA_Get(array, (int[]){0, 0}, (int[]){n - 1, n - 1}, all, &width);
  for (int at = 0; at < n * n; ++at) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += entry(at / n, k) * entry(k, at % n);
    CHECK(all[at / n][at % n] == sum);
  }
}

static void scatter_and_lock(void) {
  const int array = matrix("scattered"), ranks = GA_Nnodes();
  int indices[n][2], *points[n], corner[] = {n - 1, n - 1}, width = 1;
  double values[n], two = 2, count = 0, greatest = 0;
  for (int i = 0; i < n; ++i) indices[i][0] = i, indices[i][1] = n - 1 - i, points[i] = indices[i], values[i] = i;
  NGA_Scatter_acc(array, values, points, n, &two);
  CHECK(GA_Create_mutexes(2));
  GA_Lock(0);
  GA_Lock(1);
  GA_Unlock(1);
  NGA_Get(array, corner, corner, &count, &width);
  ++count;
  NGA_Put(array, corner, corner, &count, &width);
  GA_Unlock(0);
  GA_Sync();
  GA_Destroy_mutexes();
  NGA_Gather(array, values, points, n);
  for (int i = 0; i < n; ++i) CHECK(values[i] == 2 * i * ranks);
  NGA_Get(array, corner, corner, &count, &width);
  CHECK(count == ranks);
  NGA_Select_elem(array, "max", &greatest, corner);
  CHECK(greatest == 2 * (n - 1) * ranks && corner[0] == n - 1 && corner[1] == 0);
  GA_Destroy(array);
}

static void merge_mirrors(void) {
  const int mirrored = NGA_Create_config(C_DBL, 1, (int[]){n}, "mirrored", NULL, GA_Pgroup_get_mirror());
  double one = 1, sum = 0;
  int last = n - 1;
  GA_Zero(mirrored);
  NGA_Acc(mirrored, &last, &last, &one, NULL, &one);
  GA_Merge_mirrored(mirrored);
  NGA_Get(mirrored, &last, &last, &sum, NULL);
  CHECK(sum == GA_Nnodes());
  GA_Destroy(mirrored);
}

static void work_in_halves(void) {
  const int world = GA_Pgroup_get_world();
  const int half = GA_Pgroup_split(world, GA_Nnodes() > 1 ? 2 : 1);
  GA_Pgroup_set_default(half);
  const int density = matrix("half density"), fock = matrix("half fock");
  fill_in_place(density);
  square_by_tiles(density, fock);
  check_square(fock);
  GA_Destroy(fock);
  GA_Destroy(density);
  GA_Pgroup_set_default(world);
  GA_Pgroup_destroy(half);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  GA_Initialize();
  CHECK(MA_init(C_DBL, 1000000, 1000000));
  const int density = matrix("density"), fock = matrix("fock");
  fill_in_place(density);
  square_by_tiles(density, fock);
  check_square(fock);
  const int product = GA_Duplicate(fock, "product");
  GA_Dgemm('N', 'N', n, n, n, 1, density, density, 0, product);
  check_square(product);
  NGA_Set_property(product, "read_only");
  check_square(product);
  NGA_Unset_property(product);
  scatter_and_lock();
  merge_mirrors();
  work_in_halves();
  if (GA_Nodeid() == 0) puts("verified");
  GA_Terminate();
  MPI_Finalize();
  return 0;
}
