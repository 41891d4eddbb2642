#include "support/job.hpp"
#include "support/scratch.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <string>
#include <vector>

namespace plenum::test {
namespace {

Outcome simulate(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {program("plenum-sim"), "--json"});
  return run({.command = arguments});
}

TEST(Simulator, CountsTheChunksOfTheFormulas) {
  const app::Json table = simulate({"--workers", "4", "--tasks", "1000", "--compare"}).json();
  std::vector<std::uint64_t> chunks;
  for (const app::Json& row : table["policies"].items()) {
    EXPECT_EQ(row["completed"].count(), 1000);
    chunks.push_back(row["chunks"].count());
  }
  EXPECT_THAT(chunks, testing::ElementsAre(4, 1000, 22, 32, testing::_));
}

TEST(Simulator, ASeedRepeatsItsOutput) {
  const auto with_seed = [](const char* seed) {
    return simulate({"--workers", "50", "--tasks", "3000", "--lose", "0.2", "--joins", "5", "--task-spread", "1",
                     "--speed-spread", "4", "--seed", seed})
        .json();
  };
  const app::Json first = with_seed("7");
  EXPECT_EQ(first["completed"].count(), 3000);
  EXPECT_EQ(first["workers_lost"].count(), 10);
  EXPECT_EQ(first["workers_joined"].count(), 5);
  EXPECT_EQ(with_seed("7"), first);
  EXPECT_NE(with_seed("8"), first);
}

TEST(Simulator, TheDefaultPolicyStaysEfficientWhenATenthIsLost) {
  const app::Json result = simulate({"--workers", "500", "--tasks", "50000", "--lose", "0.1"}).json();
  EXPECT_EQ(result["completed"].count(), 50000);
  EXPECT_GT(result["efficiency"].number(), 0.9);
}

TEST(Simulator, TakesSpeedsFromAPlatformAndRefusesABadOne) {
  const Scratch scratch;
  const std::string file = scratch / "platform.xml";
  std::ofstream(file) << R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
    <platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-4" speed="2Gf" bw="1GBps" lat="5us"/></platform>)";
  EXPECT_NEAR(simulate({"--workers", "4", "--tasks", "400", "--platform", file}).json()["seconds"].number(), 5, 0.1);
  EXPECT_THAT(simulate({"--workers", "5", "--platform", file}).err, testing::HasSubstr("too few for 5 workers"));
  std::ofstream(file) << "no platform";
  const Outcome refused = simulate({"--platform", file});
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, testing::HasSubstr("platform"));
  EXPECT_EQ(simulate({"--lose", "1"}).status, 2);
}

}  // namespace
}  // namespace plenum::test
