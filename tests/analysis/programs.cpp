// Programs as a newcomer writes them, and their twins that follow the advice. A comment marks the line to blame.

#include <cmath>
#include <numeric>

#include <plenum/sched.hpp>

#include "faults.hpp"

namespace plenum::faults {

using namespace std::chrono_literals;

// The ranks divide the two inner axes of a cube, which the default layout cuts into slabs along the outer one.
void stencil(const Case& run) {
  constexpr std::size_t n = 64;
  const std::size_t across = run.world.size() == 4 ? 2 : 1, along = run.world.size() / across, rank = run.world.rank();
  const Range ys(n * (rank / along) / across, n * (rank / along + 1) / across);
  const Range zs(n * (rank % along) / along, n * (rank % along + 1) / along);
  Layout<3> layout;
  for (std::size_t cut = 1; cut < across && run.healthy; ++cut) layout.cuts[1].push_back(n * cut / across);
  for (std::size_t cut = 1; cut < along && run.healthy; ++cut) layout.cuts[2].push_back(n * cut / along);
  auto now = run.world.array<double, 3>("even", {n, n, n}, layout);
  auto next = run.world.array<double, 3>("odd", {n, n, n}, layout);
  now.fill({{0, n}, ys, zs}, 1);
  run.world.barrier();

  const auto widened = [](Range range) {
    return Range(std::max<std::size_t>(range.begin, 1) - 1, std::min(range.end + 1, +n));
  };
  const Range wide_ys = widened(ys), wide_zs = widened(zs);
  std::vector<double> in(n * wide_ys.size() * wide_zs.size()), out(n * ys.size() * zs.size());
  const auto at = [&](std::size_t x, std::size_t y, std::size_t z) {
    return in[(x * wide_ys.size() + y - wide_ys.begin) * wide_zs.size() + z - wide_zs.begin];
  };
  const auto down = [](std::size_t i) { return i > 0 ? i - 1 : i; };
  const auto up = [](std::size_t i) { return i + 1 < n ? i + 1 : i; };
  for (std::uint64_t step = 0; step < run.steps / 10; ++step) {
    now.get({{0, n}, wide_ys, wide_zs}, in);  // stencil reads
    auto value = out.begin();
    for (std::size_t x = 0; x < n; ++x) {
      for (std::size_t y = ys.begin; y < ys.end; ++y) {
        for (std::size_t z = zs.begin; z < zs.end; ++z)
          *value++ = (at(down(x), y, z) + at(up(x), y, z) + at(x, down(y), z) + at(x, up(y), z) + at(x, y, down(z)) +
                      at(x, y, up(z))) /
                     6;
      }
    }
    next.put({{0, n}, ys, zs}, out);  // stencil writes
    run.world.barrier();
    std::swap(now, next);
  }
  expect(now.get({0, 0, 0}) == 1);
}

void page_rank(const Case& run) {
  constexpr std::size_t pages = 1 << 15, links = 16;
  const auto ranks = run.world.array<double>("ranks", pages);
  const Range own = ranks.local_range();
  std::vector<double> next(own.size(), 1.0 / pages);
  const auto sweep = [&](auto rank_of) {
    for (std::size_t page = own.begin; page < own.end; ++page) {
      double sum = 0;
      for (std::size_t link = 0; link < links; ++link) sum += rank_of((page * 7919 + link * link * 104729) % pages);
      next[page - own.begin] = 0.15 / pages + 0.85 * sum / links;
    }
  };
  for (std::uint64_t step = 0; step < run.steps / 200; ++step) {
    ranks.put(own, next);
    run.world.barrier();
    if (run.healthy) {
      const auto view = ranks.read({0, pages});
      sweep([&](std::size_t page) { return view(page); });
    } else {
      sweep([&](std::size_t page) { return ranks.get(page); });  // page_rank
    }
    run.world.barrier();
  }
  expect(std::abs(run.world.allreduce(std::accumulate(next.begin(), next.end(), 0.0)) - 1) < 1e-9);
}

// The slow rank is behind in only one of ten phases.
void uneven(const Case& run) {
  for (int step = 0; step < 20; ++step) {
    const auto extra = run.healthy ? 20'000us / run.world.size() : run.world.rank() == 1 ? 20'000us : 0us;
    work_for(3ms + extra);
    for (int k = 0; k < 10; ++k) run.world.barrier();  // uneven
  }
}

// Each odd rank has a value at the start of a step, which the rank before it needs for its own work.
void late_sender(const Case& run) {
  MPI_Comm comm = run.world.comm();
  const int rank = run.world.rank();
  for (int step = 0; step < 15; ++step) {
    int value = step;
    if (rank % 2 == 0) {
      MPI_Recv(&value, 1, MPI_INT, rank + 1, 0, comm, MPI_STATUS_IGNORE);  // late_sender receives
      work_for(15ms);
    } else {
      if (!run.healthy) work_for(15ms);
      MPI_Send(&value, 1, MPI_INT, rank - 1, 0, comm);  // late_sender sends
      if (run.healthy) work_for(15ms);
    }
    expect(value == step);
    run.world.barrier();
  }
}

// Each task changes one long row.
void wandering_tasks(const Case& run) {
  constexpr std::size_t rows = 64, columns = 1 << 15;
  const auto table = run.world.array<double, 2>("table", {rows, columns});
  const auto row_of = [](std::size_t task) { return task * 37 % rows; };
  Pool pool(run.world);
  if (run.healthy)
    pool = pool.bind(
        [&](std::size_t task) { return Place::rank(static_cast<int>(row_of(task) * run.world.size() / rows)); });
  std::vector<double> values(columns);
  for (int step = 0; step < 10; ++step) {
    pool.for_each(rows, [&](std::size_t task) {
      const Box<2> row{{row_of(task), row_of(task) + 1}, {0, columns}};
      table.get(row, values);  // wandering_tasks reads
      for (double& value : values) value += 1;
      table.put(row, values);  // wandering_tasks writes
    });
  }
  expect(table.get({0, 0}) == 10);
}

// A counter deals out work.
void tickets(const Case& run) {
  const std::uint64_t items = 8 * run.steps;
  std::uint64_t sum = 0;
  if (run.healthy) {
    sum = Pool(run.world).reduce(
        items, sum, [](std::size_t item) { return std::uint64_t{item}; }, std::plus());
  } else {
    const auto next = run.world.array<std::uint64_t>("next", run.world.size(), {.home = Home::tiled});
    for (std::uint64_t step = 0; step < items / run.world.size(); ++step) sum += next.fetch_add(0, 1);  // tickets
    sum = run.world.allreduce(sum);
  }
  expect(sum == items * (items - 1) / 2);
}

}  // namespace plenum::faults
