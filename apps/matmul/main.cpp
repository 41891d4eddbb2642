// plenum-matmul: a matrix product whose block tasks accumulate into a shared array. Every step is a pool's run, so the
// answer is the same whichever workers are lost.

#include "common/command_line.hpp"
#include "common/json.hpp"
#include "common/progress.hpp"
#include "common/verdict.hpp"

#include <plenum/sched.hpp>

#include <cblas.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace plenum::matmul {
namespace {

struct Problem {
  std::uint64_t size = 2048, block = 256;
  std::string pool_options;
  bool verbose = false;

  std::size_t blocks() const { return (size + block - 1) / block; }
  Range span(std::size_t index) const { return {index * block, std::min(size, (index + 1) * block)}; }
};

using Matrix = Array<double, 2>;

/// C(i, j) += A(i, k) B(k, j), for blocks.
void multiply(const Problem& problem, std::size_t task, const Matrix& a, const Matrix& b, const Matrix& c,
              std::vector<double>& tile) {
  const std::size_t blocks = problem.blocks();
  const Range rows = problem.span(task / blocks / blocks), columns = problem.span(task / blocks % blocks),
              inner = problem.span(task % blocks);
  const auto left = a.read({rows, inner});
  const auto right = b.read({inner, columns});
  tile.resize(rows.size() * columns.size());
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows.size(), columns.size(), inner.size(), 1, left.data(),
              left.stride(0), right.data(), right.stride(0), 0, tile.data(), columns.size());
  c.accumulate({rows, columns}, tile);
}

struct Check {
  double sum = 0;
  std::uint64_t wrong = 0;
};

/// With A = B = the row index, all of row i is i n (n - 1) / 2, which doubles hold exactly.
Check check(Pool& pool, const Matrix& c, std::size_t n) {
  const auto check_row = [&](std::size_t i) {
    const std::size_t expected = i * (n * (n - 1) / 2);
    const auto row = c.read({{i, i + 1}, {0, n}});
    Check found;
    for (std::size_t j = 0; j < n; ++j) {
      found.sum += row(i, j);
      found.wrong += row(i, j) != static_cast<double>(expected) ? 1 : 0;
    }
    return found;
  };
  return pool.reduce(n, Check{}, check_row, [](Check x, Check y) { return Check{x.sum + y.sum, x.wrong + y.wrong}; });
}

void report(const Problem& problem, const Check& found, const PoolStats& stats, double seconds, int lost, bool json) {
  const auto n = static_cast<double>(problem.size);
  const double gflops = 2 * n * n * n / seconds / 1e9;
  const auto document = app::Json::object({{"verified", found.wrong == 0},
                                           {"sum", found.sum},
                                           {"size", problem.size},
                                           {"seconds", seconds},
                                           {"gflops", gflops},
                                           {"tasks", stats.tasks},
                                           {"duplicates", stats.duplicates},
                                           {"workers_lost", lost}});
  app::report(
      json, document,
      fmt::format(
          "{0} x {0} in {1:.3f} s ({2:.1f} GFLOP/s): {3} tasks, {4} extra copies, {5} workers lost\nsum {6:.17g}",
          problem.size, seconds, gflops, stats.tasks, stats.duplicates, lost, found.sum));
}

void solve(Runtime& runtime, const Problem& problem, bool json) {
  // The ranks have a core each at most.
  openblas_set_num_threads(1);
  const Group world = runtime.world();
  // Its tasks are pure, and nothing else touches the arrays.
  Pool pool(world, "duplicates=true, overlap=true, resumable=true, " + problem.pool_options);
  const std::size_t n = problem.size, tasks = problem.blocks() * problem.blocks() * problem.blocks();
  const Matrix a = world.array<double, 2>("A", {n, n}), b = world.array<double, 2>("B", {n, n}),
               c = world.array<double, 2>("C", {n, n});
  if (problem.verbose) fmt::print(stderr, "rank {} is process {}\n", world.rank(), getpid());
  pool.for_each(n, [&](std::size_t i) {
    a.fill({{i, i + 1}, {0, n}}, static_cast<double>(i));
    b.fill({{i, i + 1}, {0, n}}, static_cast<double>(i));
  });

  const app::Stopwatch watch;
  {
    app::Progress progress("multiplying", tasks, world.leads() && !problem.verbose);
    std::size_t shown = 0;
    pool.on_progress([&](std::size_t done, std::size_t) {
      progress.update(done);
      const std::size_t percent = done * 10 / tasks * 10;
      if (problem.verbose && world.rank() == world.size() - 1 && percent > std::exchange(shown, percent)) {
        fmt::print(stderr, "{}% done\n", percent);
      }
    });
    std::vector<double> tile;
    pool.for_each(tasks, [&](std::size_t task) { multiply(problem, task, a, b, c, tile); });
    pool.on_progress({});
  }
  const double seconds = watch.seconds();
  const PoolStats stats = pool.stats();

  const Check found = check(pool, c, n);
  const Group survivors = world.survivors();
  if (survivors.leads()) report(problem, found, stats, seconds, world.size() - survivors.size(), json);
}

}  // namespace
}  // namespace plenum::matmul

int main(int argc, char** argv) {
  using namespace plenum;
  matmul::Problem problem;
  app::CommandLine line("plenum-matmul", "Multiplies two shared matrices with a pool, and verifies every element.");
  line.count("--size", problem.size, "Rows and columns of each matrix", 1, 200'000);
  line.count("--block", problem.block, "Rows and columns of a task's blocks", 1, 200'000);
  line.text("--pool", problem.pool_options, "The pool's options, such as attempts=5").value_name("OPTIONS");
  line.flag("--verbose", problem.verbose, "Print each rank's process id, and each tenth of the progress");
  return line.run(argc, argv, [&] {
    return run(argc, argv, [&](Runtime& runtime) { matmul::solve(runtime, problem, line.json()); });
  });
}
