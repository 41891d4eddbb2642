#include <sched.h>

#include <algorithm>
#include <atomic>
#include <complex>
#include <numeric>
#include <thread>

#include "fixture.hpp"

namespace plenum::test {
namespace {

using Transfers = Armci;

TEST_F(Transfers, SharesMayDifferInSizeOrBeEmpty) {
  const auto count_on = [](int rank) -> std::size_t { return rank % 2 == 1 ? 0 : 1000 * rank + 3; };
  const Shared<char> bytes(count_on(me));
  EXPECT_EQ(bytes.own_values(), std::vector<char>(count_on(me)));
  std::ranges::fill(bytes.own(), 'a' + me);
  ARMCI_Barrier();
  for (int rank = 0; rank < ranks; ++rank) {
    EXPECT_EQ(bytes.on(rank) == nullptr, count_on(rank) == 0);
    std::vector<char> copy(count_on(rank));
    ARMCI_Get(bytes.on(rank), copy.data(), static_cast<int>(copy.size()), rank);
    EXPECT_EQ(copy, std::vector<char>(copy.size(), 'a' + rank));
  }
  const Shared<char> nothing(0);
  EXPECT_EQ(nothing.on(next), nullptr);
}

TEST_F(Transfers, EveryGetSeesStoresThroughPointers) {
  const Shared<long> word(1);
  for (long round = 1; round <= 20; ++round) {
    word.own()[0] = 100 * round + me;
    armci_msg_barrier();
    EXPECT_EQ(ARMCI_GetValueLong(word.on(next), next), 100 * round + next);
    armci_msg_barrier();
  }
}

TEST_F(Transfers, SharesOnTheSameNodeAreMapped) {
  const Shared<int> word(1);
  word.own()[0] = me + 1;
  ARMCI_Barrier();
  for (int rank = 0; rank < ranks; ++rank) {
    if (ARMCI_Same_node(rank) == 0) continue;
    EXPECT_EQ(*word.on(rank), rank + 1);
  }
}

// Each rank watches its own memory, and makes no call until its turn has come.
TEST_F(Transfers, CompleteWhileTheTargetMakesNoCall) {
  const Shared<int> flag(1);
  const Shared<double> data(5000);
  const auto await_flag = [&] {
    while (std::atomic_ref(flag.own()[0]).load() == 0) sched_yield();
  };
  std::vector<double> values(5000, 1.0);
  if (me != 0) {
    await_flag();
    values = data.own_values();
  }
  EXPECT_EQ(ARMCI_GetValueDouble(data.on(next), next), 0.0);
  for (double& value : values) ++value;
  ARMCI_Put_flag(values.data(), data.on(next), 5000 * sizeof(double), flag.on(next), 1, next);
  await_flag();
  EXPECT_EQ(data.own_values(), std::vector<double>(5000, previous + 2.0));
}

TEST_F(Transfers, AFenceOrdersWritesAheadOfTheProgramsOwnMessages) {
  const Shared<int> data(50'000);
  for (int round = 1; round <= 10; ++round) {
    std::vector<int> values(50'000, round);
    ARMCI_Put(values.data(), data.on(next), 50'000 * sizeof(int), next);
    round % 2 == 0 ? ARMCI_Fence(next) : ARMCI_AllFence();
    MPI_Sendrecv(nullptr, 0, MPI_INT, next, 0, nullptr, 0, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQ(data.own().back(), round);
    armci_msg_barrier();
  }
}

// All ranks add to the same elements at once, in a small allocation and in a large one.
template <class T>
void accumulate_together(int type, T scale, T value) {
  constexpr int rounds = 20;
  const int ranks = armci_msg_nproc();
  for (const int count : {3, 20'000}) {
    const Shared<T> sums(count);
    std::vector<T> values(count, value);
    for (int i = 0; i < rounds * ranks; ++i)
      ARMCI_Acc(type, &scale, values.data(), sums.on(i % ranks), count * sizeof(T), i % ranks);
    ARMCI_Barrier();
    EXPECT_EQ(sums.own_values(), std::vector<T>(count, scale * value * T(rounds * ranks))) << "type " << type;
    EXPECT_EQ(values, std::vector<T>(count, value));
  }
}

TEST_F(Transfers, AccumulatesOfEveryTypeAreAtomic) {
  accumulate_together<int>(ARMCI_ACC_INT, -3, 7);
  accumulate_together<long>(ARMCI_ACC_LNG, 1L << 33, 5);
  accumulate_together<float>(ARMCI_ACC_FLT, 0.5F, 3);
  accumulate_together<double>(ARMCI_ACC_DBL, 1, 0.25);
  accumulate_together<std::complex<float>>(ARMCI_ACC_CPL, {2, 1}, {3, -4});
  accumulate_together<std::complex<double>>(ARMCI_ACC_DCP, {0, 1}, {0.5, 2});
}

TEST_F(Transfers, ComplexNumbersNeedOnlyTheAlignmentOfTheirParts) {
  const Shared<double> parts(4);
  std::complex<double> scale{0, 1}, value{1, 2};
  ARMCI_Acc(ARMCI_ACC_DCP, &scale, &value, parts.on(next) + 1, sizeof value, next);
  ARMCI_Barrier();
  EXPECT_EQ(parts.own_values(), (std::vector<double>{0, -2, 1, 0}));
}

template <class T>
void draw_tickets(int add, int swap, std::size_t count) {
  constexpr int draws = 100;
  const int ranks = armci_msg_nproc(), host = ranks - 1;
  const Shared<T> words(count);
  std::vector<int> drawn(draws * ranks), held(ranks + 1);
  T token = armci_msg_me() + 1;
  for (int i = 0; i < draws; ++i) {
    T ticket = 0;
    ARMCI_Rmw(add, &ticket, words.on(host), -2, host);
    ++drawn.at(-ticket / 2);
    ARMCI_Rmw(swap, &token, words.on(host) + 1, 0, host);
  }
  ARMCI_Barrier();
  ++held.at(token);
  if (armci_msg_me() == host) ++held.at(words.own()[1]);
  for (std::vector<int>* counts : {&drawn, &held}) {
    armci_msg_igop(counts->data(), static_cast<int>(counts->size()), "+");
    EXPECT_EQ(*counts, std::vector<int>(counts->size(), 1));
  }
  EXPECT_EQ(words.own()[2], 0);
}

TEST_F(Transfers, AtomicsLoseNoValueAndGiveNoneTwice) {
  for (const std::size_t count : {3, 100'000}) {
    draw_tickets<int>(ARMCI_FETCH_AND_ADD, ARMCI_SWAP, count);
    draw_tickets<long>(ARMCI_FETCH_AND_ADD_LONG, ARMCI_SWAP_LONG, count);
  }
}

TEST_F(Transfers, LongOnesArriveWhole) {
  constexpr int count = 3'000'017, bytes = count * sizeof(int);
  const Shared<int> data(me == last ? count : 0);
  if (me != 0) return;
  std::vector<int> values(count), copy(count);
  std::iota(values.begin(), values.end(), 0);
  int scale = 2;
  ARMCI_Put(values.data(), data.on(last), bytes, last);
  ARMCI_Acc(ARMCI_ACC_INT, &scale, values.data(), data.on(last), bytes, last);
  ARMCI_Get(data.on(last), copy.data(), bytes, last);
  for (int& value : values) value *= 3;
  EXPECT_TRUE(copy == values);

  // Many short rows, and then as many pieces.
  constexpr int rows = 200'000;
  std::array strides{12, 4}, counts{4, rows};
  ARMCI_PutS(values.data(), &strides[1], data.on(last), strides.data(), counts.data(), 1, last);
  std::vector<void*> from, to;
  for (int row = 0; row < rows; ++row) {
    from.push_back(data.on(last) + 3 * row);
    to.push_back(&copy[rows - 1 - row]);
  }
  armci_giov_t pieces{from.data(), to.data(), sizeof(int), rows};
  ARMCI_GetV(&pieces, 1, last);
  EXPECT_TRUE(std::equal(values.begin(), values.begin() + rows, copy.rend() - rows));
}

TEST_F(Transfers, EveryWayToWaitEndsAGet) {
  constexpr int count = 600;  // more than may be under way at once
  const Shared<int> data(count);
  std::iota(data.own().begin(), data.own().end(), 1000 * me);
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 1000 * next);
  ARMCI_Barrier();
  const auto get_all = [&](armci_hdl_t* handle, const auto& wait) {
    std::vector<int> copy(count, -1);
    for (int i = 0; i < count; ++i) ARMCI_NbGet(data.on(next) + i, &copy[i], sizeof(int), next, handle);
    wait();
    return copy;
  };
  armci_hdl_t handle;
  ARMCI_INIT_HANDLE(&handle);
  ARMCI_SET_AGGREGATE_HANDLE(&handle);
  const auto poll = [&] {
    while (ARMCI_Test(&handle) != 0) sched_yield();
  };
  EXPECT_EQ(get_all(&handle, [&] { ARMCI_Wait(&handle); }), expected);
  EXPECT_EQ(get_all(&handle, poll), expected);
  EXPECT_EQ(get_all(nullptr, [&] { ARMCI_WaitProc(next); }), expected);
  EXPECT_EQ(get_all(nullptr, ARMCI_WaitAll), expected);
  EXPECT_EQ(get_all(nullptr, [&] { ARMCI_Fence(next); }), expected);
  EXPECT_EQ(get_all(nullptr, ARMCI_AllFence), expected);
  EXPECT_EQ(get_all(nullptr, ARMCI_Barrier), expected);
}

TEST_F(Transfers, OneVectorMaySpanAllocations) {
  const Shared<long> first(2), second(2);
  std::array<long, 3> values{1, 2, 3};
  std::array<void*, 3> from{values.data(), &values[1], &values[2]},
      to{first.on(next) + 1, second.on(next), first.on(next)};
  armci_giov_t pieces{from.data(), to.data(), sizeof(long), 3};
  ARMCI_PutV(&pieces, 1, next);
  ARMCI_Barrier();
  EXPECT_EQ(first.own_values(), (std::vector<long>{3, 1}));
  EXPECT_EQ(second.own_values(), (std::vector<long>{2, 0}));
}

TEST_F(Transfers, PackingAndUnpackingFollowTheStrides) {
  std::string text = "ab.cd..ef.gh", packed(8, ' '), spread(12, '-');
  std::array strides{3, 7};
  std::array counts{2, 2, 2};
  armci_write_strided(text.data(), 2, strides.data(), counts.data(), packed.data());
  EXPECT_EQ(packed, "abcdefgh");
  armci_read_strided(spread.data(), 2, strides.data(), counts.data(), packed.data());
  EXPECT_EQ(spread, "ab-cd--ef-gh");
}

TEST_F(Transfers, ThreadsMayMakeThemAtOnce) {
  constexpr int threads = 3, rounds = 100;
  const Shared<long> data(threads + 1);
  const auto work = [&](int thread) {
    for (long round = 1, one = 1; round <= rounds; ++round) {
      long seen = 0;
      ARMCI_PutValueLong(round, data.on(next) + thread, next);
      ARMCI_Acc(ARMCI_ACC_LNG, &one, &one, data.on(0) + threads, sizeof one, 0);
      ARMCI_NbGet(data.on(next) + thread, &seen, sizeof seen, next, nullptr);
      ARMCI_WaitAll();
      EXPECT_EQ(seen, round);
    }
  };
  {
    std::vector<std::jthread> team(threads);
    for (int thread = 0; thread < threads; ++thread) team[thread] = std::jthread(work, thread);
  }
  ARMCI_Barrier();
  EXPECT_EQ(ARMCI_GetValueLong(data.on(0) + threads, 0), threads * rounds * ranks);
}

TEST_F(Transfers, GetOneRowManyTimes) {
  const Shared<long> data(1);
  data.own()[0] = me + 1;
  ARMCI_Barrier();
  std::vector<long> copies(1000);
  std::array count{8, 1000};
  int same = 0, apart = 8;
  ARMCI_GetS(data.on(next), &same, copies.data(), &apart, count.data(), 1, next);
  EXPECT_EQ(copies, std::vector<long>(1000, next + 1));
}

TEST_F(Transfers, AccumulatesNeedNoAlignment) {
  constexpr int rows = 600, rounds = 50;
  const Shared<std::byte> data(rows * 35);
  const std::vector<int> values(rows * 8, 54321);
  std::array count{32, rows};
  int scale = 1, dense = 32, odd = 35;
  for (int i = 0; i < rounds; ++i)
    ARMCI_AccS(ARMCI_ACC_INT, &scale, const_cast<int*>(values.data()), &dense, data.on(0), &odd, count.data(), 1, 0);
  ARMCI_Barrier();
  std::vector<int> sums(rows * 8);
  ARMCI_GetS(data.on(0), &odd, sums.data(), &dense, count.data(), 1, 0);
  EXPECT_EQ(sums, std::vector<int>(rows * 8, values[0] * rounds * ranks));
}

}  // namespace
}  // namespace plenum::test
