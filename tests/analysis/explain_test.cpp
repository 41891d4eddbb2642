// Where the time went, layouts with too much surface, and the names of functions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/scratch.hpp"
#include "synthetic.hpp"
#include "trace/diagnose/diagnose.hpp"

namespace plenum::trace {
namespace {

Diagnosis diagnosis_of(Synthetic& job, const test::Scratch& scratch) {
  job.finish();
  Trace trace = Trace::open({scratch.path()});
  Diagnoser diagnoser(trace.summary(), {});
  collect(trace, {}, diagnoser);
  return diagnoser.finish();
}

TEST(Time, IsAllAccountedForAndWaitingWithoutAFindingIsNamed) {
  constexpr std::int64_t ms = 1'000'000;
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 2, 2);
  const std::uint32_t table = job.array("table", {1 << 20}, {512});
  const std::uint32_t flag = job.define({.type = ObjectType::variable, .path = "flag"});
  const std::uint32_t pool = job.define({.type = ObjectType::pool, .path = "pool"});
  const std::uint32_t mutex = job.define({.type = ObjectType::mutex, .path = "log"});
  const std::uint32_t call = job.define({.type = ObjectType::call, .path = "MPI_Bcast"});
  for (int rank = 0; rank < 2; ++rank) {
    job.access(rank, Kind::get, table, 0, 1 << 20, Reach::intra_group, 250 * ms);
    job.add({.duration_ns = 50 * ms, .rank = rank, .kind = Kind::wait, .object = flag});
    job.add({.duration_ns = 10 * ms, .rank = rank, .kind = Kind::lock_wait, .object = mutex});
    job.add({.duration_ns = 30 * ms, .rank = rank, .kind = Kind::pool_wait, .object = pool});
    job.add({.duration_ns = 40 * ms, .rank = rank, .kind = Kind::mpi_call, .object = call});
    job.add({.duration_ns = 600 * ms, .rank = rank, .kind = Kind::chunk, .object = pool, .span = 3, .peer = rank});
  }
  job.barrier(20 * ms);
  job.add({.rank = server_rank(0), .kind = Kind::chunk_lost, .object = pool, .span = 62, .peer = 7});
  job.add({.rank = server_rank(0), .kind = Kind::worker_lost, .peer = 7});

  const TimeAccount account = diagnosis_of(job, scratch).time;
  const std::array expected{0.6, 0.3, 0.01, 0.02, 0.03, 0.04};
  for (std::size_t pastime = 0; pastime < pastime_count; ++pastime) {
    EXPECT_NEAR(account.shares[pastime].seconds, expected[pastime], 1e-6) << pastime;
    EXPECT_NEAR(account.shares[pastime].share, expected[pastime], 1e-6) << pastime;
    EXPECT_EQ(account.shares[pastime].unexplained, static_cast<Pastime>(pastime) == Pastime::data);
  }
  EXPECT_THAT(account.headlines,
              testing::ElementsAre("1 worker was lost: rank 7.", "62 tasks were handed out again after a loss.",
                                   "3 tasks were copied by idle workers.",
                                   testing::MatchesRegex("Unexplained: ranks wait for data for 30% .* on `table`.")));
}

// Each rank writes its slab of a cube, and reads the plane on either side.
std::vector<Finding> findings_on_slabs(int ranks, bool is_fortran) {
  constexpr std::uint64_t n = 256, plane = n * n;
  const test::Scratch scratch;
  Synthetic job(scratch.path(), ranks, 1);
  const std::uint32_t cube = job.define({.type = ObjectType::array,
                                         .path = "cube",
                                         .element_bytes = 8,
                                         .shape = {n, n, n},
                                         .block = {1, 2, n},
                                         .home = HomePolicy::shares,
                                         .reversed = is_fortran});
  for (int step = 0; step < 10; ++step) {
    for (int rank = 0; rank < ranks; ++rank) {
      const std::uint64_t first = n * rank / ranks, end = n * (rank + 1) / ranks;
      for (const std::uint64_t x : {first - 1, end}) {
        if (x < n) job.access(rank, Kind::get, cube, x * plane, (x + 1) * plane);
      }
      job.now(rank) += 1'000'000;
    }
    job.barrier();
    for (int rank = 0; rank < ranks; ++rank)
      job.access(rank, Kind::write, cube, n * rank / ranks * plane, n * (rank + 1) / ranks * plane);
    job.barrier();
  }
  return diagnosis_of(job, scratch).findings;
}

TEST(Layouts, ManySlabsHaveTooMuchSurfaceAndTwoDoNot) {
  EXPECT_THAT(findings_on_slabs(2, false), testing::IsEmpty());
  const std::vector<Finding> findings = findings_on_slabs(16, false);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].fault, Fault::bad_layout);
  EXPECT_EQ(findings[0].cuts, (std::vector<std::vector<std::uint64_t>>{{64, 128, 192}, {128}, {128}}));
  EXPECT_THAT(findings[0].advice, testing::HasSubstr("Layout<3>{.home = Home::tiled}"));
  EXPECT_THAT(findings_on_slabs(16, true).at(0).advice, testing::HasSubstr("home=PLENUM_HOME_TILED"));
}

std::vector<Finding> findings_on_small_reads(int phases, int reads_in_each) {
  const test::Scratch scratch;
  Synthetic job(scratch.path(), 2, 2);
  const std::uint32_t tiles = job.array("tiles", {1 << 24}, {512});
  const std::uint32_t site = job.define({.type = ObjectType::site, .path = "11 - /nowhere/program\n"});
  for (int read = 1; read <= phases * reads_in_each; ++read) {
    job.add({.duration_ns = 30'000,
             .kind = Kind::get,
             .object = tiles,
             .offset = 4096U * read,
             .bytes = 800,
             .span = 800,
             .reach = Reach::intra_group,
             .site = site});
    if (read % reads_in_each == 0) job.barrier();
  }
  return diagnosis_of(job, scratch).findings;
}

TEST(SmallBoxes, AreAFaultInALongSeriesButNotAsHalos) {
  EXPECT_THAT(findings_on_small_reads(500, 6), testing::IsEmpty());
  const std::vector<Finding> findings = findings_on_small_reads(6, 500);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].fault, Fault::fine_grained);
  EXPECT_NEAR(findings[0].cost_seconds, 0.09, 1e-6);
  EXPECT_THAT(findings[0].where, testing::ElementsAre("program+0x10"));
}

TEST(FunctionNames, AreBrief) {
  EXPECT_EQ(brief_name("solve_"), "solve_");
  EXPECT_EQ(brief_name("main._omp_fn.0"), "main");
  EXPECT_EQ(brief_name("(anonymous namespace)::Solver::step(int, double*) const"), "Solver::step");
  EXPECT_EQ(brief_name("void ocean::sweep<double, 3ul>(Grid<double>&) [clone .isra.0]"), "ocean::sweep");
  EXPECT_EQ(brief_name(
                "std::_Function_handler<void (plenum::Runtime&), run(int)::{lambda(plenum::Runtime&)#1}>::_M_invoke()"),
            "run");
}

}  // namespace
}  // namespace plenum::trace
