#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "gups/stream.hpp"
#include "jacobi/stencil.hpp"
#include "support/job.hpp"

namespace plenum::test {
namespace {

using testing::HasSubstr;

std::string output_of(const Job& job) {
  const Outcome outcome = run(job);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return outcome.out;
}

app::Json json_of(const Job& job) { return app::Json::parse(output_of(job)); }

std::vector<std::string> trace_files(const std::filesystem::path& directory) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
    if (entry.path().extension() == ".h5") files.push_back(entry.path());
  }
  return files;
}

TEST(Ep, GivesTheKnownAnswerThroughAllRolesAndStockToolsReadItsTrace) {
  const Scratch traces;
  const app::Json result = json_of({.command = {program("plenum-ep"), "--class", "w", "--json"},
                                    .ranks = 7,
                                    .options = "servers=2,tracers=1,trace=" + traces.path().string()});
  EXPECT_TRUE(result["verified"].boolean());
  EXPECT_EQ(result["ranks"], 4);
  EXPECT_NEAR(result["sum_x"].number(), -2863.319731645753, 1e-5);
  EXPECT_NEAR(result["sum_y"].number(), -6320.053679109499, 1e-5);
  EXPECT_EQ(result["counts"], (std::vector<int>{12281576, 11729692, 2202726, 137368, 3371, 36, 0, 0, 0, 0}));

  const app::Json summary = json_of({.command = {program("plenum-trace"), "summary", traces.path(), "--json"}});
  EXPECT_TRUE(summary["complete"].boolean());
  EXPECT_EQ(summary["dropped"], 0);

  const std::vector<std::string> files = trace_files(traces.path());
  ASSERT_FALSE(files.empty());
  EXPECT_THAT(output_of({.command = {"h5dump", files.front()}}), HasSubstr("DATASET \"time_ns\""));
  std::vector<std::string> python{"/usr/bin/python3", "-c",
                                  "import h5py, sys\n"
                                  "print(len({r for f in sys.argv[1:] for r in h5py.File(f)['events/rank'][:]}))"};
  python.insert(python.end(), files.begin(), files.end());
  EXPECT_GE(std::stoi(output_of({.command = python})), 4);
}

app::Json jacobi_of(int size, int iterations, int ranks, const std::string& options = {}) {
  return json_of({.command = {program("plenum-jacobi"), "--size", std::to_string(size), "--iterations",
                              std::to_string(iterations), "--json"},
                  .ranks = ranks,
                  .options = options});
}

TEST(Jacobi, HasOneChecksumInEveryLayout) {
  const double checksum = jacobi_of(50, 30, 0)["checksum"].number();
  EXPECT_NEAR(checksum, 1247.463868672207, 1e-9);  // from the same sweep in NumPy
  EXPECT_EQ(jacobi_of(50, 30, 3)["checksum"].number(), checksum);
  EXPECT_EQ(jacobi_of(50, 30, 7, "servers=2")["checksum"].number(), checksum);
}

TEST(Apps, VerifyWithSeveralThreadsInARank) {
  const app::Json serial = jacobi_of(50, 30, 0);
  EXPECT_EQ(serial["threads"], 1);
  for (const char* options : {"", "servers=2,embed=true"}) {
    const auto result_of = [&](std::vector<std::string> command, int threads) {
      command.insert(command.end(), {"--threads", std::to_string(threads), "--json"});
      app::Json result = json_of({.command = command, .ranks = 2, .options = options});
      EXPECT_TRUE(result["verified"].boolean());
      EXPECT_EQ(result["threads"], threads);
      return result;
    };
    const std::vector<std::string> jacobi{program("plenum-jacobi"), "--size", "50", "--iterations", "30"};
    for (const int threads : {3, 26})  // a rank has 25 rows
      EXPECT_EQ(result_of(jacobi, threads)["checksum"].number(), serial["checksum"].number());
    EXPECT_EQ(result_of({program("plenum-gups"), "--log-size", "14"}, 3)["errors"], 0);
  }
}

TEST(Jacobi, VerifiesWithMoreRanksThanRowsAndWithNoIterations) {
  EXPECT_TRUE(jacobi_of(1, 3, 2)["verified"].boolean());
  EXPECT_TRUE(jacobi_of(3, 3, 5, "servers=3,embed=true")["verified"].boolean());
  EXPECT_TRUE(jacobi_of(9, 0, 2)["verified"].boolean());
}

TEST(Jacobi, VerificationSeesOneWrongBit) {
  constexpr std::size_t size = 40;
  std::vector<double> start(size * size);
  std::vector<double> result(size * size);
  jacobi::initialise({start.data(), 0, size}, 0, size, size);
  jacobi::relax({start.data(), 0, size}, {result.data(), 0, size}, 0, size, size);
  EXPECT_TRUE(jacobi::matches_serial_sweep({result.data(), 0, size}, 10, 20, size, 1));
  result[19 * size + 5] = std::nextafter(result[19 * size + 5], 2.0);
  EXPECT_FALSE(jacobi::matches_serial_sweep({result.data(), 0, size}, 10, 20, size, 1));
}

TEST(Gups, JumpsAheadInItsStream) {
  std::uint64_t value = 1;
  for (std::uint64_t steps = 0; steps < 500; ++steps, value = gups::next(value)) {
    ASSERT_EQ(gups::value_after(steps), value);
  }
  EXPECT_EQ(gups::value_after(64), 7U);
}

TEST(Gups, VerificationSeesOneLostUpdate) {
  for (const std::size_t lost : {0, 1}) {
    std::vector<std::uint64_t> table(256);
    std::iota(table.begin(), table.end(), 0);
    gups::for_each_batch(0, table.size(), table.size(), [&](auto indices, auto values) {
      for (std::size_t k = lost; k < indices.size(); ++k) table[indices[k]] ^= values[k];
    });
    EXPECT_EQ(gups::count_errors(table, 0, table.size()), lost);
  }
}

TEST(Examples, TheFirstProgramIsShortRunsAndIsTheReadmes) {
  const std::string text = read_file(source_file("apps/examples/first.cpp"));
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 20);
  EXPECT_THAT(read_file(source_file("README.md")), HasSubstr(text));
  for (const int ranks : {0, 3}) {
    EXPECT_EQ(output_of({.command = {program("example-first")}, .ranks = ranks}), "999 squared is 998001\n");
  }
}

TEST(Examples, GroupsDoNotChangeTheResult) {
  const std::string out =
      output_of({.command = {program("example-groups")}, .ranks = 4, .options = "servers=2,embed=true"});
  EXPECT_THAT(out, HasSubstr("in the world: sum 3998000 "));
  EXPECT_THAT(out, HasSubstr("in the teams: sum 3998000 "));
}

}  // namespace
}  // namespace plenum::test
