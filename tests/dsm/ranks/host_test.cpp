// Plenum as a guest in a program that has its own MPI calls.
#include "dsm/ranks/fixture.hpp"

#include <filesystem>

namespace plenum::test {
namespace {

std::ptrdiff_t entries_in(const char* directory) {
  return std::distance(std::filesystem::directory_iterator(directory), {});
}

TEST(Host, ReleaseAndAcquireGoAroundItsOwnMessages) {
  on_world([](Runtime& runtime, const Group& world) {
    const auto array = world.array<int>("array", 4000);
    const int next = (world.rank() + 1) % world.size(), previous = (world.rank() + world.size() - 1) % world.size();
    for (int round = 1; round <= 10; ++round) {
      array.fill({world.rank() * 700, world.rank() * 700 + 700}, round);
      runtime.release();
      MPI_Sendrecv(nullptr, 0, MPI_INT, next, 0, nullptr, 0, MPI_INT, previous, MPI_ANY_TAG, world.comm(),
                   MPI_STATUS_IGNORE);
      runtime.acquire();
      EXPECT_EQ(array.get(previous * 700 + 699), round);
      world.barrier();
    }
  });
}

TEST(Host, TwoRuntimesRunSideBySideOnAnyCommunicator) {
  on_world([](Runtime&, const Group& world) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(world.comm(), 0, -world.rank(), &reversed);
    // The layout's options may be more than these ranks can meet.
    const std::string layout = layout_options();
    unsetenv("PLENUM_OPTIONS");
    Runtime second(reversed), alone(MPI_COMM_SELF);
    setenv("PLENUM_OPTIONS", layout.c_str(), 1);
    MPI_Comm_free(&reversed);
    EXPECT_EQ(second.world().rank(), world.size() - 1 - world.rank());
    const auto a = world.variable<int>("count"), b = second.world().variable<int>("count");
    const auto c = alone.world().variable<int>("count");
    a.fetch_add(1);
    b.fetch_add(10);
    c.fetch_add(100);
    world.barrier();
    EXPECT_EQ(a.load() + b.load() + c.load(), 11 * world.size() + 100);
  });
}

TEST(Host, OpeningAndClosingLeavesNoFileOpen) {
  const auto job = [] {
    on_world([](Runtime&, const Group& world) { EXPECT_EQ(world.array<int>("a", 5000).get(4999), 0); });
  };
  job();
  const auto files = entries_in("/proc/self/fd");
  for (int turn = 0; turn < 4; ++turn) job();
  // MPI may open a connection late, but not one for each job.
  EXPECT_LT(entries_in("/proc/self/fd"), files + 4);
}

TEST(Host, AFailedRankIsReportedToThoseWhoNeedIt) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto body = [](Runtime& runtime, const Group& world) {
    const auto never = world.variable<int>("never");
    if (world.leads()) throw std::domain_error("the program's own fault");
    expect_error<RankLost>([&] { world.barrier(); }, world, {"rank 0", "failed"});
    expect_error<RankLost>([&] { never.wait(0); }, world, {"rank 0", "failed"});
    runtime.close();
  };
  if (rank == 0) {
    EXPECT_THROW(on_world(body, "lease=400ms"), std::domain_error);
  } else {
    EXPECT_THROW(on_world(body, "lease=400ms"), RankLost);
  }
}

}  // namespace
}  // namespace plenum::test
