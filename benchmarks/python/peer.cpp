// The slices of cases.py, from C++. It runs in the interpreter's process, so that the two can take turns.

#include <plenum/dsm.hpp>

#include <chrono>
#include <vector>

/// Returns the seconds that `count` puts or gets take.
extern "C" double time_slices(bool puts, int count) {
  plenum::Runtime runtime(MPI_COMM_SELF);
  const auto array = runtime.world().array<double, 2>("a", {1024, 1024});
  const plenum::Box<2> box{{512, 640}, {0, 1024}};
  std::vector<double> values(128 * 1024, 1.0);
  array.put(box, values);
  array.get(box, values);
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) puts ? array.put(box, values) : array.get(box, values);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
