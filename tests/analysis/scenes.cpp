#include "scenes.hpp"

#include <fmt/format.h>

#include <array>
#include <random>

#include "base/even_split.hpp"
#include "synthetic.hpp"
#include "trace/model/frames.hpp"

namespace plenum::trace {
namespace {

class ArraysScene {
 public:
  ArraysScene(const std::string& directory, int ranks, std::uint64_t others)
      : job_(directory, ranks, others > 0 ? 1 : ranks), ranks_(ranks), wait_ns_(others > 0 ? 0 : 2'000'000) {
    line_ = job_.array("line", {64}, {64}, HomePolicy::shares);
    plate_ = job_.array("plate", {plate_rows, plate_columns}, {250, 32}, HomePolicy::shares);
    swept_ = job_.array("swept", {plate_rows, plate_columns}, {400, plate_columns});
    for (std::uint64_t left = ranks, factor = 2, d = 0; left > 1;) {
      if (left % factor != 0) {
        ++factor;
        continue;
      }
      grid_[d++ % 3] *= factor;
      left /= factor;
    }
    cube_ = tiled("cube", false);
    fortran_ = tiled("fortran", true);
    for (std::uint64_t i = 0; i < others; ++i) others_.push_back(job_.array(fmt::format("other{}", i), {512}, {512}));
    solve_ = job_.define({.type = ObjectType::region, .path = "solve"});
    faults_ = job_.define({.type = ObjectType::counter, .path = "solve", .group = "page-faults"});
    cycles_ = job_.define({.type = ObjectType::counter, .group = "cycles"});
    receive_ = job_.define({.type = ObjectType::call, .path = "MPI_Recv"});
    site_ = job_.define({.type = ObjectType::site, .path = describe_frames({{0x1235, "-", "gone/solver"}})});
  }

  void run() {
    job_.add({.kind = Kind::counter, .object = cycles_});
    for (int step = 0; step < 20; ++step) {
      for (int rank = 0; rank < ranks_; ++rank) work(rank, step);
      job_.barrier(1000);
    }
    job_.finish();
  }

 private:
  using Corner = std::array<std::uint64_t, 3>;
  static constexpr std::uint64_t plate_rows = 1000;
  static constexpr std::uint64_t plate_columns = 48;
  static constexpr Corner cube_shape{60, 50, 40};

  std::uint32_t tiled(const std::string& path, bool reversed) {
    ObjectInfo array{.type = ObjectType::array,
                     .path = path,
                     .element_bytes = 8,
                     .shape = {cube_shape.begin(), cube_shape.end()},
                     .home = HomePolicy::tiled,
                     .reversed = reversed};
    for (std::size_t d = 0; d < 3; ++d) {
      array.cuts.push_back(grid_[d] - 1);
      for (std::uint64_t i = 1; i < grid_[d]; ++i) array.cuts.push_back(EvenSplit(cube_shape[d], grid_[d]).begin(i));
    }
    return job_.define(array);
  }

  void touch(int rank, Kind kind, std::uint32_t cube, const Corner& begin, const Corner& end) {
    const auto number = [](const Corner& at) { return (at[0] * cube_shape[1] + at[1]) * cube_shape[2] + at[2]; };
    job_.now(rank) += 10;
    job_.add({.rank = rank,
              .kind = kind,
              .object = cube,
              .offset = 8 * number(begin),
              .bytes = 8 * (end[0] - begin[0]) * (end[1] - begin[1]) * (end[2] - begin[2]),
              .span = 8 * (number({end[0] - 1, end[1] - 1, end[2] - 1}) + 1 - number(begin))});
  }

  // Writes the rank's share, and reads the face beyond its far side in each dimension.
  void relax(int rank, std::uint32_t cube, bool reversed) {
    Corner begin{}, end{};
    for (std::uint64_t position = 3, rest = rank; position-- > 0;) {
      const std::size_t d = reversed ? 2 - position : position;
      const EvenSplit split(cube_shape[d], grid_[d]);
      begin[d] = split.begin(rest % grid_[d]);
      end[d] = split.begin(rest % grid_[d] + 1);
      rest /= grid_[d];
    }
    touch(rank, Kind::put, cube, begin, end);
    for (std::size_t d = 0; d < 3; ++d) {
      Corner face = begin, face_end = end;
      face[d] = face_end[d]++;
      if (end[d] < cube_shape[d]) touch(rank, Kind::get, cube, face, face_end);
    }
  }

  // Writes the rank's rows element by element, as one row of the trace, and reads a column and random elements.
  void sweep(int rank, std::uint64_t first, std::uint64_t end) {
    const auto strided = [&](Kind kind, std::uint64_t element, std::uint64_t count, std::uint64_t stride) {
      job_.add({.rank = rank,
                .kind = kind,
                .object = swept_,
                .offset = 8 * element,
                .bytes = 8,
                .span = 8,
                .count = static_cast<std::uint32_t>(count),
                .stride = static_cast<std::int32_t>(8 * stride)});
    };
    strided(Kind::put, first * plate_columns, (end - first) * plate_columns, 1);
    strided(Kind::get, first * plate_columns + 5, end - first, plate_columns);
    for (int i = 0; i < 1200 / ranks_; ++i)
      strided(Kind::get, (first + random_() % (end - first)) * plate_columns + 24 + random_() % 24, 1, 0);
  }

  void work(int rank, int step) {
    const std::int64_t start = job_.now(rank);
    const EvenSplit rows(plate_rows, ranks_);
    const std::uint64_t first = rows.begin(rank), end = rows.begin(rank + 1);
    job_.access(rank, Kind::put, plate_, first * plate_columns, end * plate_columns);
    if (first > 0) job_.access(rank, Kind::get, plate_, (first - 1) * plate_columns, first * plate_columns);
    if (end < plate_rows) job_.access(rank, Kind::get, plate_, end * plate_columns, (end + 1) * plate_columns);
    relax(rank, cube_, false);
    relax(rank, fortran_, true);
    if (step < 4) sweep(rank, first, end);
    const bool waits = wait_ns_ > 0 && rank != 1;
    job_.access(rank, Kind::update, line_, 30, 32, waits ? Reach::intra_group : Reach::local,
                waits ? wait_ns_ + 100 * rank : 0);
    for (const std::uint32_t other : others_) {
      if (rank == 0) job_.add({.kind = Kind::get, .object = other, .bytes = 4096, .span = 4096, .count = 1000});
    }
    job_.now(rank) += 500'000;
    job_.span({.duration_ns = job_.now(rank) - start, .rank = rank, .kind = Kind::region, .object = solve_});
    job_.add({.rank = rank, .kind = Kind::counter, .object = faults_, .bytes = 7});
    if (rank != 1 || wait_ns_ == 0) return;
    job_.add({.duration_ns = wait_ns_ * 3 / 4,
              .rank = rank,
              .kind = Kind::mpi_call,
              .object = receive_,
              .offset = static_cast<std::uint64_t>(MpiRole::receive),
              .peer = 0,
              .site = site_});
  }

  Synthetic job_;
  int ranks_;
  std::int64_t wait_ns_;
  Corner grid_{1, 1, 1};
  std::mt19937_64 random_{1};
  std::uint32_t line_, plate_, swept_, cube_, fortran_, solve_, faults_, cycles_, receive_, site_;
  std::vector<std::uint32_t> others_;
};

class WorkersScene {
 public:
  WorkersScene(const std::string& directory, int ranks)
      : job_(directory, ranks, 1), pool_(job_.define({.type = ObjectType::pool, .path = "pool"})) {}

  void run(std::uint64_t chunks) {
    const int ranks = job_.ranks(), guest = ranks - 1;
    const std::uint64_t rounds = std::max<std::uint64_t>(chunks / 2 / ranks, 4);
    for (run_ = 1; run_ <= 2; ++run_) {
      next_ = 0;
      for (std::uint64_t round = 0; round < rounds; ++round) {
        if (round == 1) note(Kind::worker_joined, guest, {}, job_.now(0));
        if (round == 2 && run_ == 1) lose(1, 0, 2);
        if (round == 3 && run_ == 2) lose(3, guest, guest);
        for (int rank = 0; rank < ranks; ++rank) {
          const bool absent = rank == guest && run_ == 1 && round == 0;
          const bool rests = rank > 4 && rank < guest - 1 && round > 0;  // which keeps a wide trace short
          if (!absent && !rests && std::ranges::count(lost_, rank) == 0) work(rank, round);
        }
      }
      // A worker that has no trace of its own joins, and overruns the time of its only task.
      if (run_ == 1) note(Kind::worker_joined, ranks + 5, {}, job_.now(0) - 200'000);
      if (run_ == 1) note(Kind::chunk_failed, ranks + 5, take(1), job_.now(0));
      std::int64_t end = 0;
      for (int rank = 0; rank < ranks; ++rank) end = std::max(end, job_.now(rank) + 50'000);
      for (int rank = 0; rank < ranks; ++rank) {
        if (std::ranges::count(lost_, rank) == 0)
          job_.add({.duration_ns = end - job_.now(rank), .rank = rank, .kind = Kind::pool_wait, .object = pool_});
      }
    }
    job_.finish();
  }

 private:
  struct Tasks {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
  };

  Tasks take(std::uint64_t count) { return {std::exchange(next_, next_ + count), count}; }

  void note(Kind kind, int worker, Tasks tasks, std::int64_t time_ns) {
    const int broker = server_rank(0);
    job_.now(broker) = std::max(job_.now(broker), time_ns);
    if (kind == Kind::worker_joined && worker < job_.ranks())
      job_.now(worker) = std::max(job_.now(worker), job_.now(broker) + 100'000);
    job_.add({.rank = broker,
              .kind = kind,
              .object = kind == Kind::worker_lost ? no_object : pool_,
              .offset = tasks.first,
              .bytes = run_,
              .span = tasks.count,
              .peer = worker});
  }

  void chunk(int rank, const std::vector<Tasks>& slices, Kind verdict = Kind::chunk_committed, bool copy = false) {
    for (const Tasks& slice : slices) {
      job_.add({.duration_ns = static_cast<std::int64_t>(slice.count * (9000 + random_() % 2000)),
                .rank = rank,
                .kind = Kind::chunk,
                .object = pool_,
                .offset = slice.first,
                .bytes = run_,
                .span = slice.count,
                .peer = (copy ? 1 : 0) | (&slice == slices.data() ? 0 : 2)});
    }
    for (const Tasks& slice : slices) {
      if (verdict != Kind::chunk_lost) note(verdict, rank, slice, job_.now(rank));
    }
    job_.now(rank) += 5000;
  }

  void work(int rank, std::uint64_t round) {
    // Four separate ranges, whose gaps the rank runs next.
    const std::array parts{take(9), take(2), take(7), take(1), take(1), take(3), take(12)};
    chunk(rank, {parts[0], parts[2], parts[4], parts[6]});
    chunk(rank, {parts[1], parts[3], parts[5]});
    if (rank == 2 && round == 0) note(Kind::chunk_failed, rank, {parts[2].first + 3, 2}, job_.now(rank));
    if (rank == 0 && round == 3) {
      const Tasks slow = take(6);
      chunk(0, {slow}, Kind::chunk_superseded);
      chunk(2, {slow}, Kind::chunk_committed, true);
    }
  }

  // The worker holds 62 tasks, and has run one of them.
  void lose(int worker, int heir, int second_heir) {
    const Tasks first = take(40), between = take(5), second = take(22);
    chunk(heir, {between});
    chunk(worker, {{first.first, 1}}, Kind::chunk_lost);
    note(Kind::worker_lost, worker, {}, job_.now(worker) + 100'000);
    for (const Tasks tasks : {first, second}) note(Kind::chunk_lost, worker, tasks, 0);
    lost_.push_back(worker);
    for (const int rank : {heir, second_heir}) job_.now(rank) = std::max(job_.now(rank), job_.now(server_rank(0)));
    chunk(heir, {{first.first, 30}});
    chunk(second_heir, {{first.first + 30, 10}, second});
  }

  Synthetic job_;
  std::uint32_t pool_;
  std::uint64_t run_ = 0;
  std::uint64_t next_ = 0;
  std::vector<int> lost_;
  std::mt19937_64 random_{1};
};

}  // namespace

void write_arrays_scene(const std::string& directory, int ranks, std::uint64_t others) {
  ArraysScene(directory, ranks, others).run();
}

void write_workers_scene(const std::string& directory, int ranks, std::uint64_t chunks) {
  WorkersScene(directory, ranks).run(chunks);
}

}  // namespace plenum::trace
