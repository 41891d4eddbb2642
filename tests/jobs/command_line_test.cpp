#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "support/job.hpp"

namespace plenum::test {
namespace {

TEST(CommandLine, EveryCommandHasHelpAVersionAndAStatusForBadUsage) {
  int commands = 0;
  for (const auto& entry : std::filesystem::directory_iterator(program(""))) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("plenum-")) continue;
    SCOPED_TRACE(name);
    ++commands;
    const Outcome help = run({.command = {entry.path(), "--help"}});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, testing::HasSubstr("--json"));
    EXPECT_THAT(run({.command = {entry.path(), "--version"}}).out, testing::MatchesRegex(name + " [0-9.]+\n"));
    EXPECT_EQ(run({.command = {entry.path(), "--no-such-flag"}}).status, 2);
  }
  EXPECT_GE(commands, 4);
}

TEST(CommandLine, OneRankPrintsTheHelp) {
  const std::vector<std::string> command{program("plenum-gups"), "--help"};
  EXPECT_EQ(run({.command = command, .ranks = 3}).out, run({.command = command}).out);
}

TEST(CommandLine, NumbersAreDecimalHoweverTheyAreTyped) {
  const Outcome outcome = run({.command = {program("plenum-jacobi"), "--Size", " 010 ", "--iterations=+2", "--json"}});
  EXPECT_EQ(outcome.json()["size"], 10);
  EXPECT_EQ(outcome.json()["iterations"], 2);
}

TEST(CommandLine, AResultThatCannotBeWrittenFailsTheRun) {
  const Outcome outcome = run({.command = {"sh", "-c", "\"$0\" --size 8 >/dev/full", program("plenum-jacobi")}});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("standard output"));
}

}  // namespace
}  // namespace plenum::test
