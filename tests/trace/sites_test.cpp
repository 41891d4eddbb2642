#include "trace/record/sites.hpp"

#include <alloca.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <thread>

#include "trace/model/frames.hpp"
#include "trace/record/counters.hpp"

namespace plenum::trace {
namespace {

// Each keeps a frame of its own, which an optimiser would otherwise merge or leave by a jump.
template <int tag>
std::uint32_t kept(std::uint32_t site) {
  asm volatile("" : "+r"(site) : "r"(tag));
  return site;
}

[[gnu::noinline]] std::uint32_t ask(Sites& sites) { return sites.here(); }

[[gnu::noinline]] std::uint32_t ask_below(Sites& sites, std::size_t bytes) {
  void* room = alloca(bytes);
  asm volatile("" : : "r"(room) : "memory");
  return kept<0>(ask(sites));
}

template <int tag>
[[gnu::noinline]] std::uint32_t call_from(Sites& sites, std::size_t bytes) {
  return kept<tag>(ask_below(sites, bytes));
}

TEST(Sites, AreToldApartByTheirCallersInAnyOrderAndWhateverTheFramesSizes) {
  std::map<std::uint32_t, std::string> announced;
  Sites sites(
      [&](std::uint32_t number, const std::string& frames) { EXPECT_TRUE(announced.emplace(number, frames).second); });
  const std::array callers{call_from<1>, call_from<2>, call_from<3>};
  std::array<std::set<std::uint32_t>, 3> numbers;
  // On a thread, so that a large frame's offsets would lead a later look beyond the stack.
  std::thread([&] {
    std::mt19937 random(1);
    for (int call = 0; call < 10'000; ++call) {
      const std::size_t caller = random() % callers.size();
      numbers[caller].insert(callers[caller](sites, std::size_t{64} << random() % 4 * 4));
    }
  }).join();
  ASSERT_EQ(announced.size(), 3);
  std::set<std::uint32_t> all;
  for (const std::set<std::uint32_t>& own : numbers) {
    ASSERT_EQ(own.size(), 1);
    all.insert(*own.begin());
    EXPECT_EQ(parse_frames(announced.at(*own.begin())).at(0).module, std::filesystem::read_symlink("/proc/self/exe"));
  }
  EXPECT_EQ(all.size(), 3);
}

TEST(Counters, AreNamedAsPeopleTypeThem) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(parse_counters(" Cycles, l1-dcache-LOAD-misses page_faults+r1A8;cycles\r\n"),
            (Names{"cycles", "L1-dcache-load-misses", "page-faults", "r1a8"}));
  EXPECT_THROW(parse_counters("cache-mises"), UsageError);
  EXPECT_EQ((Counters::Reading{150, 40, 20}.since({50, 20, 15})), 400);
}

}  // namespace
}  // namespace plenum::trace
