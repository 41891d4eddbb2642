#include "dsm/ranks/fixture.hpp"

namespace plenum::test {
namespace {

TEST(Group, ReducesInRankOrderAndBroadcasts) {
  on_world([](Runtime&, const Group& world) {
    const auto term = [](int rank) { return rank == 0 ? 1e16 : 1.0 + rank; };
    double sum = 0;
    for (int rank = 0; rank < world.size(); ++rank) sum += term(rank);
    EXPECT_EQ(world.allreduce(term(world.rank())), sum);
    EXPECT_EQ(world.allreduce(world.rank(), Op::max), world.size() - 1);
    EXPECT_EQ(world.allreduce(world.rank() + 3U, Op::min), 3U);
    EXPECT_TRUE(world.allreduce(world.leads(), Op::bit_or));
    EXPECT_EQ(world.broadcast(world.rank(), world.size() - 1), world.size() - 1);
    const std::vector<int> large(300'000, 7);
    EXPECT_EQ(world.broadcast(world.leads() ? large : std::vector<int>()), large);
  });
}

TEST(Group, NestsToAnyDepthAndHasACommunicator) {
  on_world([](Runtime& runtime, const Group& world) {
    const Group half = world.split(world.rank() % 2 == 0 ? "even" : "odd");
    EXPECT_EQ(half.rank(), world.rank() / 2);
    EXPECT_EQ(half.size(), (world.size() + 1 - world.rank() % 2) / 2);
    int sum = world.rank();
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, half.comm());
    EXPECT_EQ(half.allreduce(world.rank()), sum);

    Group deep = half;
    std::string path = "even";
    for (int level = 0; level < 20; ++level) {
      deep = deep.split("in");
      path += "/in";
    }
    const auto mark = deep.split(std::to_string(deep.rank())).variable<int>("mark", world.rank());
    const int last_even = (world.size() - 1) / 2;
    EXPECT_EQ(runtime.open_variable<int>(path + "/" + std::to_string(last_even) + "/mark").load(), 2 * last_even);
    world.barrier();
  });
}

TEST(Group, SplitsByLocality) {
  on_world([](Runtime& runtime, const Group& world) {
    MPI_Comm on_node = MPI_COMM_NULL;
    MPI_Comm_split_type(world.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &on_node);
    int neighbours = 0;
    MPI_Comm_size(on_node, &neighbours);
    MPI_Comm_free(&on_node);
    const Group node = world.split(Locality::node), domain = node.split(Locality::domain);
    EXPECT_EQ(node.size(), neighbours);
    EXPECT_EQ(world.split(Locality::numa).split(Locality::node).size(), world.split(Locality::numa).size());
    EXPECT_EQ(world.allreduce(domain.leads() ? domain.size() : 0), world.size());
    if (layout_options().find("servers=3") != std::string::npos) {
      EXPECT_EQ(world.allreduce(domain.leads() ? 1 : 0), 3);
    }
    const auto first = domain.variable<int>("first", world.rank());
    EXPECT_EQ(runtime.open_variable<int>("node0/domain0/first").load(), 0);
    world.barrier();
  });
}

TEST(Group, SurvivorsAreEveryoneWhenNoOneIsLost) {
  on_world([](Runtime&, const Group& world) {
    const Group living = world.survivors();
    EXPECT_EQ(living.rank(), world.rank());
    EXPECT_EQ(living.allreduce(1), world.size());
  });
}

TEST(Outsider, CanDoAllThatAMemberCan) {
  on_world([](Runtime& runtime, const Group& world) {
    const int me = world.rank(), ranks = world.size();
    const Group side = world.split(me == ranks - 1 ? "in" : "out");
    const auto own_grid = side.array<int, 2>("grid", {ranks, 600});
    const auto own_flag = side.variable<int>("flag");
    const auto grid = runtime.open_array<int, 2>("in/grid");
    const auto flag = runtime.open_variable<int>("in/flag");
    EXPECT_EQ(grid.local_range().size(), me == ranks - 1 ? ranks : 0);
    {
      const auto view = grid.write({{me, me + 1}, {1, 600}});
      for (int j = 1; j < 600; ++j) view(me, j) = j;
    }
    grid.accumulate({me, 5}, 10);
    EXPECT_EQ(grid.get({me, 5}), 15);
    grid.fetch_add({0, 0}, 1);
    flag.fetch_add(1);
    for (int now = flag.load(); now < ranks;) now = flag.wait(now);
    const auto view = grid.read({{0, ranks}, {0, 10}});
    EXPECT_EQ(view(0, 0), ranks);
    for (int i = 0; i < ranks; ++i) EXPECT_EQ(view(i, 5) + view(i, 9), 24);
  });
}

TEST(Names, ANewObjectTakesTheNameAndOldHandlesKeepTheOld) {
  on_world([](Runtime& runtime, const Group& world) {
    const auto old = world.variable<int>("x", 1);
    for (int value = 2; value < 20; ++value) {
      const auto fresh = world.variable<int>("x", value);
      EXPECT_EQ(runtime.open_variable<int>("x").load(), value);
      world.barrier();
    }
    EXPECT_EQ(old.load(), 1);
  });
}

TEST(Names, AnObjectLivesUntilItsLastHandleAnywhereGoes) {
  const auto body = [](Runtime& runtime, const Group& world) {
    std::optional<Array<int>> kept;
    {
      const auto made = world.split(world.leads() ? "a" : "b").array<int>("array", 10);
      made.put(3, 42);
      world.barrier();
      if (world.rank() == world.size() - 1) kept = runtime.open_array<int>("a/array");
      world.barrier();
    }
    world.barrier();
    EXPECT_EQ(runtime.open_array<int>("a/array").get(3), 42);
    world.barrier();
    kept.reset();
    runtime.release();
    world.barrier();
    expect_error([&] { runtime.open_array<int>("a/array"); }, world, {"a/array", "handle"});
  };
  on_world(body, "lease=200ms");
}

}  // namespace
}  // namespace plenum::test
