#include <armcix.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "fixture.hpp"

namespace plenum::test {
namespace {

using Groups = Armci;
using Collectives = Armci;

int rank_in(ARMCI_Group group) {
  int rank = 0;
  ARMCI_Group_rank(&group, &rank);
  return rank;
}

TEST_F(Groups, KeepTheOrderOfTheirListAndNeedOnlyTheirMembers) {
  std::vector<int> members;
  for (int rank = last; rank >= 0; --rank) {
    if (rank != 1) members.push_back(rank);
  }
  if (me == 1) return;
  const int size = static_cast<int>(members.size());
  ARMCI_Group group;
  ARMCI_Group_create(size, members.data(), &group);
  const int own = rank_in(group), neighbour = (own + 1) % size;
  EXPECT_EQ(members.at(own), me);
  EXPECT_EQ(ARMCI_Absolute_id(&group, neighbour), members[neighbour]);

  std::vector<int> gathered(size);
  MPI_Allgather(&me, 1, MPI_INT, gathered.data(), 1, MPI_INT, group.comm);
  EXPECT_EQ(gathered, members);

  std::vector<void*> addresses(size);
  ARMCI_Malloc_group(addresses.data(), sizeof(int), &group);
  ARMCI_PutValueInt(me + 10, addresses[neighbour], members[neighbour]);
  ARMCI_Fence(members[neighbour]);
  armci_msg_group_barrier(&group);
  EXPECT_EQ(*static_cast<int*>(addresses[own]), members[(own + size - 1) % size] + 10);

  int word = me;
  armci_msg_group_bcast_scope(SCOPE_ALL, &word, sizeof word, last, &group);
  EXPECT_EQ(word, last);
  word = me;
  armci_msg_group_igop(&word, 1, "+", &group);
  EXPECT_EQ(word, std::accumulate(members.begin(), members.end(), 0));
  ARMCI_Free_group(addresses[own], &group);
  ARMCI_Group_free(&group);
}

TEST_F(Groups, CountTheirRanksInTheDefaultGroup) {
  ARMCI_Group world, reversed, first, found;
  ARMCI_Group_get_world(&world);
  ARMCIX_Group_split(&world, 0, -me, &reversed);
  EXPECT_EQ(rank_in(reversed), last - me);
  ARMCI_Group_set_default(&reversed);
  ARMCI_Group_get_default(&found);
  EXPECT_EQ(found.comm, reversed.comm);

  int zero = 0;
  ARMCI_Group_create(1, &zero, &first);
  EXPECT_EQ(ARMCI_Absolute_id(&first, 0), last);
  EXPECT_EQ(rank_in(first), me == last ? 0 : -1);
  EXPECT_EQ(first.comm == MPI_COMM_NULL, me != last);
  ARMCI_Group_set_default(&world);
  ARMCI_Group_free(&first);
  ARMCI_Group_free(&reversed);
}

TEST_F(Groups, WorkSideBySide) {
  ARMCI_Group world, half;
  ARMCI_Group_get_world(&world);
  ARMCIX_Group_split(&world, me % 2, me, &half);
  const int size = (ranks + 1 - me % 2) / 2;
  for (int round = 0; round < 3 + 2 * (me % 2); ++round) {
    std::vector<void*> counters(size);
    ARMCI_Malloc_group(counters.data(), me < 2 ? sizeof(long) : 0, &half);
    long ticket = 0;
    ARMCI_Rmw(ARMCI_FETCH_AND_ADD_LONG, &ticket, counters[0], 1, me % 2);
    armci_msg_group_lgop(&ticket, 1, "max", &half);
    EXPECT_EQ(ticket, size - 1);
    ARMCI_Free_group(counters[me / 2], &half);
  }
  ARMCI_Group_free(&half);
}

TEST_F(Groups, NodesAreRunsOfRanks) {
  int rank = 0;
  for (int node = 0; node < armci_domain_count(ARMCI_DOMAIN_SMP); ++node) {
    for (int i = 0; i < armci_domain_nprocs(ARMCI_DOMAIN_SMP, node); ++i, ++rank) {
      EXPECT_EQ(armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, node, i), rank);
      EXPECT_EQ(armci_domain_id(ARMCI_DOMAIN_SMP, rank), node);
      EXPECT_EQ(armci_domain_same_id(ARMCI_DOMAIN_SMP, rank), node == armci_domain_my_id(ARMCI_DOMAIN_SMP));
    }
  }
  EXPECT_EQ(rank, ranks);
}

template <class T>
void check_reductions(void (*reduce)(T*, int, const char*)) {
  const auto value_of = [](int rank, int index) { return T((rank * 7 + index * 3) % 9 - 5); };
  const auto check = [&](const char* op, int count, auto combine, bool of_magnitudes = false) {
    std::vector<T> values(count), expected(count);
    for (int i = 0; i < count; ++i) {
      values[i] = value_of(armci_msg_me(), i);
      for (int rank = 0; rank < armci_msg_nproc(); ++rank) {
        const T value = of_magnitudes ? std::abs(value_of(rank, i)) : value_of(rank, i);
        expected[i] = rank == 0 ? value : combine(expected[i], value);
      }
    }
    reduce(values.data(), count, op);
    EXPECT_TRUE(values == expected) << op << " of " << count;
  };
  for (const int count : {0, 1, 20, 100'000}) check("+", count, std::plus());
  check("*", 20, std::multiplies());
  check("min", 20, std::ranges::min);
  check("max", 20, std::ranges::max);
  check("absmin", 20, std::ranges::min, true);
  check("absmax", 20, std::ranges::max, true);
  if constexpr (std::is_integral_v<T>) check("or", 20, std::bit_or());
}

TEST_F(Collectives, ReduceEveryType) {
  check_reductions(armci_msg_igop);
  check_reductions(armci_msg_lgop);
  check_reductions(armci_msg_llgop);
  check_reductions(armci_msg_fgop);
  check_reductions(armci_msg_dgop);

  std::array all{me + 2, me}, any{0, me == last ? -4 : 0};
  armci_msg_igop(all.data(), 2, "&&");
  armci_msg_igop(any.data(), 2, "||");
  EXPECT_EQ(all, (std::array{1, 0}));
  EXPECT_EQ(any, (std::array{0, 1}));
}

TEST_F(Collectives, BroadcastFromEveryRank) {
  for (int root = 0; root < ranks; ++root) {
    for (const int bytes : {1, 300'000}) {
      std::vector<char> text(bytes, 'a' + me);
      armci_msg_bcast(text.data(), bytes, root);
      EXPECT_TRUE(text == std::vector<char>(bytes, 'a' + root));
    }
  }
}

TEST_F(Collectives, ScopesAreTheNodeOrTheFirstOfEachNode) {
  const int first = armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, armci_domain_my_id(ARMCI_DOMAIN_SMP), 0);
  int on_node = 1, nodes = 1, word = me;
  armci_msg_gop_scope(SCOPE_NODE, &on_node, 1, "+", ARMCI_INT);
  armci_msg_gop_scope(SCOPE_MASTERS, &nodes, 1, "+", ARMCI_INT);
  armci_msg_bcast_scope(SCOPE_NODE, &word, sizeof word, first);
  EXPECT_EQ(on_node, armci_domain_nprocs(ARMCI_DOMAIN_SMP, -1));
  EXPECT_EQ(nodes, me == first ? armci_domain_count(ARMCI_DOMAIN_SMP) : 1);
  EXPECT_EQ(word, first);
}

TEST_F(Collectives, SelectTheBestContributedRecord) {
  using Record = std::array<double, 8>;
  const auto record_of = [](int rank) { return Record{-1.0 * rank, 0, 0, 0, 0, 0, 0, rank + 0.5}; };
  Record least = record_of(me), greatest = record_of(me);
  armci_msg_sel(&least, sizeof least, "min", ARMCI_DOUBLE, 1);
  armci_msg_sel(&greatest, sizeof greatest, "max", ARMCI_DOUBLE, me >= last / 2);
  EXPECT_EQ(least, record_of(last));
  EXPECT_EQ(greatest, record_of(last / 2));
}

TEST_F(Collectives, MessagesGoUpATree) {
  int root = -1, up = -1, count = 1;
  std::array children{-1, -1};
  armci_msg_bintree(SCOPE_ALL, &root, &up, children.data(), &children[1]);
  for (const int child : children) {
    if (child < 0) continue;
    std::array<int, 2> room{};
    int bytes = 0;
    armci_msg_rcv(7, room.data(), sizeof room, &bytes, child);
    EXPECT_EQ(bytes, 4);
    count += room[0];
  }
  if (me != root) return armci_msg_snd(7, &count, sizeof count, up);
  EXPECT_EQ(count, ranks);
}

TEST_F(Groups, LeaveTheProgramsMessagesAlone) {
  ARMCI_Group world, copy;
  ARMCI_Group_get_world(&world);
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world.comm, &request);
  ARMCIX_Group_dup(&world, &copy);
  MPI_Send(&me, 1, MPI_INT, next, 0, world.comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, previous);
  ARMCI_Group_free(&copy);
}

}  // namespace
}  // namespace plenum::test
