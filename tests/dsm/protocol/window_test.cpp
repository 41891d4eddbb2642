#include "dsm/port/window.hpp"
#include "dsm/port/member.hpp"
#include "dsm/simulation/cluster.hpp"
#include "dsm/simulation/damage.hpp"

#include <gtest/gtest.h>

namespace plenum::test {
namespace {

using dsm::Window;

const ClusterSpec three_window_domains{.domains = {0, 1, 1, 2}};

std::byte* bytes_at(auto& value) { return reinterpret_cast<std::byte*>(&value); }

std::int64_t word_in(const Window& window, std::uint64_t offset) {
  return *reinterpret_cast<const std::int64_t*>(window.base() + offset);
}

/// Each rank has four words of its own in every share, and no fence comes between its transfers.
void use_own_words(Rank& rank, std::uint64_t seed) {
  const Group world = rank.world();
  Window window(world, "w", world.size() * 32 + rank.number());
  Random random(seed * 8 + rank.number());
  std::vector<std::array<std::int64_t, 4>> models(world.size());
  const std::int64_t factor = 3;
  const Window::Sum sum{detail::type_of<std::int64_t>(), &factor};
  for (int step = 1; step < 25; ++step) {
    const int member = static_cast<int>(random.below(world.size()));
    const std::uint64_t first = window.share(member).begin + rank.number() * 32, word = random.below(2);
    auto& model = models[member];
    std::array<std::int64_t, 2> values{step, -step};
    const Window::Rows rows{first + 8 * word, 8, {2, 1, 1}, {16}, {8}};
    const std::array<Window::Piece, 2> pieces{
        {{rows.offset, bytes_at(values[0])}, {rows.offset + 16, bytes_at(values[1])}}};
    const bool scattered = random.one_in(2), adds = random.one_in(2);
    if (random.one_in(4)) {
      const auto action = adds ? Window::Atomic::add : Window::Atomic::swap;
      EXPECT_EQ(window.atomic(member, rows.offset, 8, action, step), model[word]);
      model[word] = adds ? model[word] + step : step;
    } else if (random.one_in(2)) {
      scattered ? window.scatter(member, pieces, 8, adds ? &sum : nullptr)
                : window.put(member, rows, bytes_at(values), adds ? &sum : nullptr);
      for (const int i : {0, 1}) model[word + 2 * i] = adds ? model[word + 2 * i] + factor * values[i] : values[i];
    } else {
      const std::array expected{model[word], model[word + 2]};
      const auto request =
          scattered ? window.gather(member, pieces, 8, false) : window.get(member, rows, bytes_at(values), adds);
      window.put(member, {rows.offset, 8}, bytes_at(++model[word]), nullptr);  // which must not overtake the read
      if (request && !request->is_done()) request->wait();
      EXPECT_EQ(values, expected);
    }
  }
  world.barrier();
}

TEST(Window, KeepsEachRanksTransfersInOrder) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Cluster cluster(three_window_domains, seed);
    ASSERT_EQ(cluster.run([&](Rank& rank) { use_own_words(rank, seed); }), "") << "seed " << seed;
  }
}

// The last rank reads what the first added in a third domain, once a swap has woken it.
TEST(Window, AFenceKeepsSumsAheadOfAFlag) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Cluster cluster(three_window_domains, seed);
    const auto body = [](Rank& rank) {
      const dsm::Member member(rank.world());
      Window window(rank.world(), "w", 8);
      const std::uint64_t data = window.share(1).begin, flag = window.share(3).begin;
      double value = rank.number() == 0 ? 1.5 : 0;
      if (rank.number() == 0) {
        const Window::Sum sum{detail::type_of<double>(), &value};
        window.put(1, {data, 8}, bytes_at(value), &sum);
        member.fence();
        window.atomic(3, flag, 8, Window::Atomic::swap, 1);
      } else if (rank.number() == 3) {
        member.wait_until([&] { return word_in(window, flag) == 1; });
        EXPECT_EQ(window.get(1, {data, 8}, bytes_at(value), true), nullptr);
        EXPECT_EQ(value, 2.25);
      }
      rank.world().barrier();
    };
    ASSERT_EQ(cluster.run(body), "") << "seed " << seed;
  }
}

/// One that is still a message may go unnoticed, or leave its rank waiting. A wild access ends this program.
TEST(Window, DamagedMessagesTouchNoOtherMemory) {
  namespace message = dsm::message;
  const auto body = [](Rank& rank) {
    Window window(rank.world(), "w", 16);
    std::int64_t value = 1;
    const Window::Sum sum{detail::type_of<std::int64_t>(), &value};
    const std::array<Window::Piece, 1> piece{{{window.share(3).begin, bytes_at(value)}}};
    window.scatter(3, piece, 8, &sum);
    window.atomic(3, piece[0].offset, 4, Window::Atomic::add, 1);
    static_cast<void>(window.gather(3, piece, 8, true));
    rank.world().barrier();
  };
  for (const std::uint8_t kind :
       {dsm::tag_of<message::AddAs>(), dsm::tag_of<message::WordAtomic>(), dsm::tag_of<message::ReadRuns>()}) {
    int refused = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      Cluster cluster(three_window_domains, seed);
      Random random(seed);
      bool is_first = true;
      cluster.tamper_with([&](dsm::Peer, std::uint8_t tag, Buffer& bytes) {
        if (tag == kind && std::exchange(is_first, false)) corrupt(bytes, random);
      });
      refused += cluster.run(body).starts_with("a server stopped") ? 1 : 0;
    }
    EXPECT_GT(refused, 20) << int{kind};
  }
}

}  // namespace
}  // namespace plenum::test
