// Writes a trace of any size with every kind of event in it, for the tests of the tool and for its benchmark.

#include <fmt/format.h>

#include <random>

#include "common/command_line.hpp"
#include "scenes.hpp"
#include "synthetic.hpp"

namespace plenum::trace {
namespace {

struct Shape {
  std::string directory;
  std::string scene = "mixed";
  std::uint64_t events = 10'000;
  std::uint64_t ranks = 4;
  std::uint64_t objects = 3;
  std::vector<std::string> names{};
  bool summary = false;
  bool tangled = false;
  bool unfinished = false;
};

class Generator {
 public:
  explicit Generator(const Shape& shape)
      : shape_(shape),
        ranks_(static_cast<int>(shape.ranks)),
        domains_((ranks_ + 1) / 2),
        job_(shape.directory, ranks_, domains_, {.mode = shape.summary ? Mode::summary : Mode::events},
             std::min(domains_, 2)) {
    grid_ = job_.array(name(0, "grid"), {shape.ranks * rows, columns}, {shape.ranks * rows, columns});
    for (std::uint64_t i = 1; i < shape.objects; ++i)
      tables_.push_back(job_.array(name(i, fmt::format("table{}", i)), {table_length}, {512}));
    mutex_ = job_.define({.type = ObjectType::mutex, .path = "log"});
    pool_ = job_.define({.type = ObjectType::pool, .path = "pool"});
    region_ = job_.define({.type = ObjectType::region, .path = name(shape.objects, "step")});
  }

  void run() {
    const std::uint64_t steps = shape_.events / shape_.ranks / rows_per_step;
    for (int domain = 0; domain < domains_ && steps > 0; ++domain) {
      job_.add({.rank = server_rank(domain), .kind = Kind::home_alloc, .object = grid_, .bytes = 1 << 20});
    }
    for (std::uint64_t step = 0; step < steps; ++step) {
      for (int rank = 0; rank < ranks_; ++rank) work(rank, step);
      job_.barrier(30'000);
      for (int domain = 0; domain < domains_; ++domain) serve(server_rank(domain), step, steps);
    }
    if (!shape_.unfinished) job_.finish();
  }

 private:
  static constexpr std::uint64_t rows = 16;
  static constexpr std::uint64_t columns = 512;
  static constexpr std::uint64_t table_length = 1 << 16;
  static constexpr std::uint64_t rows_per_step = 100;

  std::string name(std::uint64_t index, const std::string& otherwise) const {
    return index < shape_.names.size() ? shape_.names[index] : otherwise;
  }

  void work(int rank, std::uint64_t step) {
    const std::int64_t start = job_.now(rank);
    const bool away = rank >= 2;
    job_.access(rank, Kind::update, grid_, rank * rows * columns, (rank + 1) * rows * columns,
                away ? Reach::intra_group : Reach::local, away ? 90'000 : 0);
    job_.add({.duration_ns = 2000, .rank = rank, .kind = Kind::lock_wait, .object = mutex_});
    job_.add({.duration_ns = 300, .rank = rank, .kind = Kind::lock_hold, .object = mutex_});
    for (std::uint64_t i = 0; i < rows_per_step - 7; ++i) {
      const std::uint64_t draw = random_();
      const std::uint64_t element = draw % table_length;
      // Each rank keeps to at most 64 tables, as the ranks of a program with thousands of them would.
      const std::uint32_t table = tables_[(rank * 10 + (draw >> 16U) % 64) % tables_.size()];
      const auto reach = static_cast<Reach>(std::max<int>(static_cast<int>((draw >> 32U) % 16) - 13, 0));
      job_.now(rank) += 1000;
      job_.access(rank, (draw >> 40U) % 4 == 0 ? Kind::accumulate : Kind::get, table, element, element + 1, reach,
                  reach == Reach::local ? 0 : 900);
    }
    if (shape_.tangled && step > 0) {
      job_.span(
          {.duration_ns = job_.now(rank) - start + 150'000, .rank = rank, .kind = Kind::region, .object = region_});
    }
    job_.span({.duration_ns = job_.now(rank) - start, .rank = rank, .kind = Kind::region, .object = region_});
    job_.add({.duration_ns = 60'000,
              .rank = rank,
              .kind = Kind::chunk,
              .object = pool_,
              .offset = 4U * rank,
              .bytes = step,
              .span = 4,
              .peer = (step + rank) % 7 == 0 ? 1 : no_peer});
    const int broker = server_rank(0);
    job_.now(broker) = std::max(job_.now(broker), job_.now(rank));
    const Kind verdict = (step + rank) % 14 == 0  ? Kind::chunk_superseded
                         : step == 5 && rank == 1 ? Kind::chunk_failed
                                                  : Kind::chunk_committed;
    job_.add({.rank = broker,
              .kind = verdict,
              .object = pool_,
              .offset = 4U * rank,
              .bytes = step,
              .span = 4,
              .peer = rank});
  }

  void serve(int server, std::uint64_t step, std::uint64_t steps) {
    job_.now(server) = job_.now(0);
    job_.span({.duration_ns = 20'000, .rank = server, .kind = Kind::serve});
    job_.add({.rank = server,
              .kind = 3 * step < 2 * steps ? Kind::copy_alloc : Kind::copy_free,
              .object = grid_,
              .bytes = 1 << 15});
    if (server == server_rank(0) && (step == 1 || step + 2 == steps)) {
      job_.add({.rank = server,
                .kind = step == 1 ? Kind::worker_joined : Kind::worker_lost,
                .object = pool_,
                .peer = ranks_ - 1});
    }
  }

  const Shape& shape_;
  int ranks_;
  int domains_;
  Synthetic job_;
  std::mt19937_64 random_{1};
  std::uint32_t grid_ = no_object;
  std::uint32_t mutex_ = no_object;
  std::uint32_t pool_ = no_object;
  std::uint32_t region_ = no_object;
  std::vector<std::uint32_t> tables_;
};

}  // namespace
}  // namespace plenum::trace

int main(int argc, char** argv) {
  plenum::trace::Shape shape;
  plenum::app::CommandLine line("plenum-synthesise", "Writes the trace of a made-up job.");
  line.text("DIR", shape.directory, "Where to write it").required();
  line.choice("--scene", shape.scene, {"mixed", "arrays", "workers"}, "What the job does; workers are at least 5");
  line.count("--events", shape.events, "About how many rows");
  line.count("--ranks", shape.ranks, "Compute ranks, two to a domain", 1, 100'000);
  line.count("--objects", shape.objects, "Arrays", 2, 1'000'000);
  line.texts("--names", shape.names, "For the arrays, and then for a region");
  line.flag("--tangled", shape.tangled, "Add regions that overlap without nesting");
  line.flag("--summary", shape.summary, "Keep only totals");
  line.flag("--unfinished", shape.unfinished, "Leave what a killed job would");
  return line.run(argc, argv, [&] {
    const auto ranks = static_cast<int>(shape.ranks);
    if (shape.scene == "arrays") {
      plenum::trace::write_arrays_scene(shape.directory, ranks, std::max<std::uint64_t>(shape.objects, 5) - 5);
    } else if (shape.scene == "workers") {
      plenum::trace::write_workers_scene(shape.directory, std::max(ranks, 5), shape.events / 14);
    } else {
      plenum::trace::Generator(shape).run();
    }
    return plenum::app::success;
  });
}
