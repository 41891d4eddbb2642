#include <fmt/format.h>

#include <cstdint>
#include <numeric>
#include <plenum/dsm.hpp>

#include "common/command_line.hpp"
#include "common/progress.hpp"
#include "common/threads.hpp"
#include "common/verdict.hpp"
#include "gups/stream.hpp"

namespace plenum::gups {
namespace {

using Table = Array<std::uint64_t>;

void number_elements(const Table& table, app::Threads& threads) {
  const Range mine = table.local_range();
  threads.share(mine.begin, mine.end, [&](std::size_t begin, std::size_t end) {
    const auto part = table.write({begin, end});
    std::iota(part.data(), part.data() + (end - begin), begin);
  });
}

void update(const Table& table, app::Threads& threads, bool show_progress) {
  const Range mine = table.local_range();
  threads.share(mine.begin, mine.end, [&](std::size_t begin, std::size_t end) {
    app::Progress progress("updating", updates_per_element * (end - begin), show_progress && begin == mine.begin);
    std::uint64_t done = 0;
    for_each_batch(begin, end, table.shape(), [&](auto indices, auto values) {
      table.scatter_accumulate(indices, values, Op::bit_xor);
      progress.update(done += indices.size());
    });
  });
}

std::uint64_t replay(const Table& table) {
  const Range mine = table.local_range();
  const auto part = table.update(mine);
  return count_errors({part.data(), mine.size()}, mine.begin, table.shape());
}

void measure(const Group& world, std::size_t size, std::uint64_t thread_count, bool as_json) {
  app::Threads threads(thread_count);
  const Table table = world.array<std::uint64_t>("table", size);
  number_elements(table, threads);
  world.barrier();

  const app::Stopwatch stopwatch;
  update(table, threads, world.leads());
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
                         {"threads", thread_count},
                         {"seconds", seconds},
                         {"gups", gups}}),
      fmt::format("RandomAccess, {} updates of {} words on {} compute rank(s){}: {:.3f} s\n{:.4f} GUPS, {} errors",
                  updates, size, world.size(), app::of_threads(thread_count), seconds, gups, errors));
}

}  // namespace
}  // namespace plenum::gups

int main(int argc, char** argv) {
  std::uint64_t log_size = 22, threads = 1;
  plenum::app::CommandLine command("plenum-gups",
                                   "The HPC Challenge's RandomAccess on a shared table, with no errors allowed.");
  command.count("--log-size", log_size, "The table has 2 to this power words of 8 bytes", 0, 48);
  plenum::app::add_threads_option(command, threads);
  return command.run(argc, argv, [&] {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) {
      plenum::gups::measure(runtime.world(), std::size_t{1} << log_size, threads, command.json());
    });
  });
}
