#include <armcix.h>

#include <thread>

#include "fixture.hpp"

namespace plenum::test {
namespace {

using Mutexes = Armci;

// The counters are not on the mutexes' hosts, so an unlock must carry the writes with it.
TEST_F(Mutexes, ExcludeRanksAndThreads) {
  constexpr int rounds = 20;
  const Shared<long> counter(1);
  ARMCI_Create_mutexes(me + 1);
  const auto work = [&] {
    for (int i = 0; i < rounds * ranks; ++i) {
      const int host = i % ranks, keeper = (host + 1) % ranks;
      ARMCI_Lock(host, host);
      ARMCI_PutValueLong(ARMCI_GetValueLong(counter.on(keeper), keeper) + 1, counter.on(keeper), keeper);
      ARMCI_Unlock(host, host);
    }
  };
  std::jthread second(work);
  work();
  second.join();
  ARMCI_Destroy_mutexes();
  EXPECT_EQ(counter.own()[0], 2 * rounds * ranks);
}

TEST_F(Mutexes, CanBeTriedAndHeldSeveralAtOnce) {
  ARMCI_Group world;
  ARMCI_Group_get_world(&world);
  armcix_mutex_hdl_t set = ARMCIX_Create_mutexes_hdl(me == last ? 1000 : 0, &world);
  for (int round = 0; round < 3; ++round) {
    std::vector<int> won;
    for (int mutex = 900; mutex < 1000; mutex += 9) won.push_back(ARMCIX_Trylock_hdl(set, mutex, last) == 0 ? 1 : 0);
    std::vector<int> winners = won;
    armci_msg_igop(winners.data(), static_cast<int>(winners.size()), "+");
    EXPECT_EQ(winners, std::vector<int>(won.size(), 1));
    for (std::size_t i = 0; i < won.size(); ++i) {
      if (won[i] == 1) ARMCIX_Unlock_hdl(set, static_cast<int>(900 + 9 * i), last);
    }
    armci_msg_barrier();
  }
  ARMCIX_Destroy_mutexes_hdl(set);
}

TEST_F(Mutexes, OfAGroupAreNamedByRanksOfTheWorld) {
  if (me != last) return;
  ARMCI_Group alone;
  int own = me;
  ARMCI_Group_create(1, &own, &alone);
  armcix_mutex_hdl_t set = ARMCIX_Create_mutexes_hdl(1, &alone);
  ARMCIX_Lock_hdl(set, 0, me);
  EXPECT_EQ(ARMCIX_Trylock_hdl(set, 0, me), 1);
  ARMCIX_Unlock_hdl(set, 0, me);
  ARMCIX_Destroy_mutexes_hdl(set);
  ARMCI_Group_free(&alone);
}

}  // namespace
}  // namespace plenum::test
