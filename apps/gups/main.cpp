#include <fmt/core.h>

#include <cstdint>
#include <numeric>
#include <plenum/dsm.hpp>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/verdict.hpp"
#include "gups/stream.hpp"

namespace plenum::gups {
namespace {

using Table = Array<std::uint64_t>;

void number_elements(const Table& table) {
  const Range mine = table.local_range();
  const auto part = table.write(mine);
  std::iota(part.data(), part.data() + mine.size(), mine.begin);
}

void update(const Table& table, bool show_progress) {
  const Range mine = table.local_range();
  app::Progress progress("updating", updates_per_element * mine.size(), show_progress);
  std::uint64_t done = 0;
  for_each_batch(mine.begin, mine.end, table.shape(), [&](auto indices, auto values) {
    table.scatter_accumulate(indices, values, Op::bit_xor);
    progress.update(done += indices.size());
  });
}

std::uint64_t replay(const Table& table) {
  const Range mine = table.local_range();
  const auto part = table.update(mine);
  return count_errors({part.data(), mine.size()}, mine.begin, table.shape());
}

void measure(const Group& world, std::size_t size, bool as_json) {
  const Table table = world.array<std::uint64_t>("table", size);
  number_elements(table);
  world.barrier();

  const app::Stopwatch stopwatch;
  update(table, world.leads());
  world.barrier();
  const double seconds = stopwatch.seconds();

  const std::uint64_t errors = world.allreduce(replay(table));
  if (!world.leads()) return;
  const std::uint64_t updates = updates_per_element * size;
  const double gups = static_cast<double>(updates) / seconds / 1e9;
  app::report(
      as_json,
      app::Json::object({{"verified", errors == 0},
                         {"errors", errors},
                         {"size", size},
                         {"updates", updates},
                         {"ranks", world.size()},
                         {"seconds", seconds},
                         {"gups", gups}}),
      fmt::format("RandomAccess, {} updates of {} words on {} compute rank(s): {:.3f} s\n{:.4f} GUPS, {} errors",
                  updates, size, world.size(), seconds, gups, errors));
}

}  // namespace
}  // namespace plenum::gups

int main(int argc, char** argv) {
  std::uint64_t log_size = 22;
  plenum::app::CommandLine command("plenum-gups",
                                   "The HPC Challenge's RandomAccess on a shared table, with no errors allowed.");
  command.count("--log-size", log_size, "The table has 2 to this power words of 8 bytes", 0, 48);
  return command.run(argc, argv, [&] {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      plenum::gups::measure(runtime.world(), std::size_t{1} << log_size, command.json());
    });
  });
}
