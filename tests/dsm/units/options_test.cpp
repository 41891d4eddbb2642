#include "dsm/options/settings.hpp"
#include "dsm/simulation/random.hpp"
#include "dsm/startup/placement.hpp"
#include "support/job.hpp"

#include <plenum/error.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

namespace plenum::dsm {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

Settings settings_of(std::string_view text) { return read_settings(text, "", true); }

template <class F>
std::string refusal_of(F call) {
  try {
    call();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

std::string refusal(std::string_view text) {
  return refusal_of([&] { settings_of(text); });
}

TEST(Options, AreReadAsPeopleTypeThem) {
  for (const char* text :
       {"servers=2,embed=true,cache=64MiB,trace=My/Dir", "SERVERS = 2 Embed=ON cache = 64 mib trace =My/Dir",
        " servers=2;embed=yes;\r\ncache='64 M',\ttrace=\"My/Dir\",\n"}) {
    const Settings settings = settings_of(text);
    EXPECT_EQ(settings.servers.number, 2) << text;
    EXPECT_TRUE(settings.embed) << text;
    EXPECT_EQ(settings.cache, 64U << 20) << text;
    EXPECT_EQ(settings.trace.directory, "My/Dir") << text;
  }
  EXPECT_EQ(settings_of("trace='a b,c=d'").trace.directory, "a b,c=d");
  EXPECT_EQ(settings_of("cache=1.5kB").cache, 1500U);
  EXPECT_EQ(settings_of("lease=0.25 s").lease, 250ms);
}

TEST(Options, TheEnvironmentOverridesKeyByKey) {
  const Settings settings = read_settings("cache=1MiB trace=here", "trace=", true);
  EXPECT_EQ(settings.cache, 1U << 20);
  EXPECT_FALSE(settings.trace.enabled());
}

TEST(Options, ErrorsNameTheCauseAndTheFix) {
  EXPECT_THAT(refusal("servrs=2"), AllOf(HasSubstr("'servrs'"), HasSubstr("'servers'")));
  EXPECT_THAT(refusal("servers=nod"), AllOf(HasSubstr("'nod'"), HasSubstr("'node'")));
  EXPECT_THAT(refusal("servers=two"), AllOf(HasSubstr("a number"), testing::Not(HasSubstr("did you mean"))));
  EXPECT_THAT(refusal("policy=guided"), AllOf(HasSubstr("servers, tracers"), testing::Not(HasSubstr("did you mean"))));
  EXPECT_THAT(refusal("survive"), HasSubstr("survive=VALUE"));
  EXPECT_THAT(refusal("trace= servers=2"), HasSubstr("next option"));
  EXPECT_THAT(refusal("trace=my dir"), HasSubstr("quotes"));
  EXPECT_THAT(refusal("trace='open"), HasSubstr("closing quote"));
  EXPECT_THAT(refusal("lease=10"), HasSubstr("unit"));
  EXPECT_THAT(refusal("survive=true embed=true"), HasSubstr("drop 'embed'"));
  for (const char* text :
       {"cache=-1", "cache=lots", "cache=nan", "cache=1e30", "cache=", "servers=0", "servers=1.5", "=2"}) {
    EXPECT_NE(refusal(text), "accepted") << text;
  }
}

TEST(Options, OnlyAProgramThatExpectsItLosesRanks) {
  EXPECT_THAT(refusal_of([] { read_settings("", "servers=2", false); }), HasSubstr("embed=true"));
  EXPECT_THAT(refusal_of([] { read_settings("", "survive=true", false); }),
              AllOf(HasSubstr("servers=node"), testing::Not(HasSubstr("embed"))));
  EXPECT_TRUE(read_settings("servers=1", "servers=2", false).has_server_ranks());
  EXPECT_FALSE(read_settings("", "servers=2 embed=true", false).has_server_ranks());
}

TEST(Options, ListenTakesAnAddressAPortOrBoth) {
  const auto place = [](const std::string& text) {
    const Doorway doorway = settings_of("listen=" + text).listen;
    return doorway.address + " " + std::to_string(doorway.port);
  };
  EXPECT_EQ(place("10.0.0.1"), "10.0.0.1 0");
  EXPECT_EQ(place("head:7000"), "head 7000");
  for (const char* text : {"7000", ":7000", "*:7000"}) EXPECT_EQ(place(text), " 7000");
  EXPECT_EQ(place("::1"), "::1 0");
  EXPECT_EQ(place("[::1]"), "::1 0");
  EXPECT_EQ(place("[::1]:7000"), "::1 7000");
  for (const char* text : {"head:70000", "head:", "head:http"}) EXPECT_THROW(place(text), UsageError);
}

TEST(Options, TheManualHasTheirTable) {
  Settings settings;
  std::ostringstream manual;
  manual << std::ifstream(test::source_file("docs/options.md")).rdbuf();
  EXPECT_THAT(manual.str(), HasSubstr(describe_options(runtime_options(settings))));
}

TEST(Placement, ServersAreEachNodesHighestRanksWithTracersBelow) {
  const Placement placement = place(std::vector<Spot>(7), settings_of("servers=2 tracers=1 trace=x"));
  EXPECT_THAT(placement.servers, testing::ElementsAre(5, 6));
  EXPECT_EQ(placement.roles[4].manager, 0);
  EXPECT_THAT(placement.reports_to, testing::ElementsAre(0, 0));
  ASSERT_EQ(placement.job.ranks(), 4);
  for (int rank = 0; rank < 4; ++rank) EXPECT_EQ(placement.job.seats[rank].domain, rank / 2);
}

TEST(Placement, RefusesWhatTheRanksCannotMeet) {
  EXPECT_THAT(refusal_of([] { place(std::vector<Spot>(3), settings_of("servers=2")); }), HasSubstr("too few ranks"));
  EXPECT_THAT(refusal_of([] { place({{0, 0}, {1, 1}}, settings_of("servers=1 embed=true")); }), HasSubstr("2 nodes"));
}

/// Nodes and NUMA nodes in any order, numbered by their first process.
std::vector<Spot> random_spots(test::Random& random) {
  std::map<int, int> nodes, numas;
  std::vector<Spot> spots(random.between(1, 24));
  for (Spot& spot : spots) {
    const int numa = random.below(5);
    spot = {nodes.emplace(numa / 2, nodes.size()).first->second, numas.emplace(numa, numas.size()).first->second};
  }
  return spots;
}

TEST(Placement, EveryDomainHasAServerAManagerAndAComputeRankOnOneNode) {
  const std::array servers{"", "servers=node", "servers=numa", "servers=3", "servers=5"};
  const std::array tracers{"", "tracers=node", "tracers=1", "tracers=4"};
  int placed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    test::Random random(seed);
    const std::vector<Spot> spots = random_spots(random);
    const Settings settings = settings_of(std::string(servers[seed % 5]) + " " + tracers[seed / 5 % 4] +
                                          (random.one_in(2) ? " embed=true trace=x" : " trace=x"));
    Placement placement;
    if (refusal_of([&] { placement = place(spots, settings); }) != "accepted") continue;
    ++placed;
    ASSERT_EQ(placement.roles[0].rank, 0) << seed;
    ASSERT_EQ(placement.roles[0].domain, 0) << seed;
    for (const Seat& seat : placement.job.seats)
      ASSERT_EQ(seat.node, spots[placement.servers[seat.domain]].node) << seed;
    for (int domain = 0; domain < placement.job.domains; ++domain) {
      ASSERT_GT(std::ranges::count(placement.job.seats, domain, &Seat::domain), 0) << seed;
      ASSERT_EQ(placement.roles[placement.servers[domain]].computes(), !settings.has_server_ranks()) << seed;
      ASSERT_EQ(std::ranges::count(placement.roles, placement.reports_to[domain], &Role::manager), 1) << seed;
    }
  }
  EXPECT_GT(placed, 1000);
}

}  // namespace
}  // namespace plenum::dsm
