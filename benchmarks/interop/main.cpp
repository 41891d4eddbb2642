// What the C and Fortran interfaces add to a get, and array files beside one serial HDF5 call.
#include <fcntl.h>
#include <hdf5.h>
#include <plenum/plenum.h>
#include <unistd.h>

#include <filesystem>
#include <numeric>
#include <plenum/dsm.hpp>

#include "../dsm/harness.hpp"
#include "common/verdict.hpp"

extern "C" double sum_in_fortran(const plenum_runtime* runtime, std::int64_t count);

namespace plenum::bench {
namespace {

void time_gets(const Request& request, const Group& world) {
  const std::string name = "get 8 B, by language";
  constexpr std::size_t side = 64;
  const auto time = [&](const char* who, const std::function<double(std::size_t)>& sum) {
    const Harness harness(request, who, world.comm(), [&] { world.barrier(); });
    if (!harness.wants(name)) return;
    harness.time_loop(name, [&](std::size_t count) { sum(world.leads() ? count : 0); });
    harness.check(name, sum(side * side) == side * side);
  };

  const auto grid = world.array<double, 2>("grid", {side, side});
  if (world.leads()) grid.fill({{0, side}, {0, side}}, 1);
  time("Plenum", [&](std::size_t count) {
    double total = 0;
    for (std::size_t k = 0; k < count; ++k) total += grid.get({k / side % side, k % side});
    return total;
  });

  plenum_runtime runtime{};
  plenum_array same{};
  const double one = 1;
  const std::int64_t origin[] = {0, 0}, shape[] = {side, side};
  plenum_check(plenum_open(MPI_COMM_WORLD, nullptr, &runtime));
  plenum_check(plenum_array_create(runtime.world, "grid", PLENUM_DOUBLE, 2, shape, nullptr, &same));
  if (world.leads()) plenum_check(plenum_fill(same, origin, shape, PLENUM_DOUBLE, &one));
  plenum_check(plenum_barrier(runtime.world));
  time("from C", [&](std::size_t count) {
    double total = 0, value = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const std::int64_t index[] = {static_cast<std::int64_t>(k / side % side), static_cast<std::int64_t>(k % side)};
      if (plenum_get(same, index, PLENUM_DOUBLE, &value) == PLENUM_OK) total += value;
    }
    return total;
  });
#ifdef PLENUM_BENCH_FORTRAN
  time("from Fortran", [&](std::size_t count) { return sum_in_fortran(&runtime, static_cast<std::int64_t>(count)); });
#endif
  plenum_check(plenum_close(&runtime));
}

constexpr hsize_t elements = (hsize_t{1} << 30) / sizeof(double);

void write_with_hdf5(const std::string& path, const double* values) {
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(1, &elements, nullptr);
  const hid_t dataset = H5Dcreate2(file, "values", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const bool written = H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  if (!written || H5Dclose(dataset) < 0 || H5Sclose(space) < 0 || H5Fclose(file) < 0)
    throw Error("HDF5 cannot write " + path);
}

void read_with_hdf5(const std::string& path, double* values) {
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(file, "values", H5P_DEFAULT);
  const bool read = H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
  if (!read || H5Dclose(dataset) < 0 || H5Fclose(file) < 0) throw Error("HDF5 cannot read " + path);
}

void sync_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY);
  if (fdatasync(file) != 0 || close(file) != 0) throw Error("cannot sync " + path);
}

/// Every write makes a new file, and every read fills memory that was never touched, as at a restart.
void time_files(const Request& request, const Group& world) {
  const std::string saving = "save 1 GiB", loading = "load 1 GiB";
  if (saving.find(request.only) == std::string::npos && loading.find(request.only) == std::string::npos) return;
  const std::string path = world.broadcast<std::string>(std::filesystem::temp_directory_path() /
                                                        ("plenum-bench-" + std::to_string(getpid()) + ".h5"));
  const auto seconds_of = [&](bool takes_part, const std::function<void()>& step) {
    world.barrier();
    const app::Stopwatch stopwatch;
    if (takes_part) step();
    return stopwatch.seconds();
  };
  const auto report = [&](const std::string& name, const char* who, double seconds) {
    if (world.leads()) print_sample(name, request.layout, who, 1e9 * seconds);
  };

  {
    const auto array = world.array<double>("saved", elements);
    const Range mine = array.local_range();
    {
      const auto view = array.write(mine);
      std::iota(view.data(), view.data() + mine.size(), static_cast<double>(mine.begin));
    }
    std::vector<double> values(world.leads() ? elements : 0);
    std::iota(values.begin(), values.end(), 0.0);
    const double written = seconds_of(world.leads(), [&] { write_with_hdf5(path, values.data()); });
    report(saving, "HDF5, left in the page cache", written);
    report(saving, "HDF5, synced", written + seconds_of(world.leads(), [&] { sync_file(path); }));
    if (world.leads()) std::filesystem::remove(path);
    report(saving, "Plenum", seconds_of(true, [&] { save(world, path, {{"values", array}}); }));
  }
  double last = elements - 1;
  {
    const auto values = std::make_unique_for_overwrite<double[]>(world.leads() ? elements : 0);
    report(loading, "HDF5", seconds_of(world.leads(), [&] { read_with_hdf5(path, values.get()); }));
    if (world.leads()) last = values[elements - 1];
  }
  const auto array = world.array<double>("loaded", elements);
  report(loading, "Plenum", seconds_of(true, [&] { load(world, path, {{"values", array}}); }));
  if (world.leads()) std::filesystem::remove(path);
  if (last != elements - 1 || array.get(elements - 1) != last) throw Error("the file did not hold what was saved");
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const plenum::bench::Request& request) {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      plenum::bench::time_gets(request, runtime.world());
      plenum::bench::time_files(request, runtime.world());
    });
  });
}
