#include "fock/kernel.hpp"
#include "heat/kernel.hpp"
#include "support/job.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace plenum::test {
namespace {

Outcome heat_on(int ranks, const std::string& options, const std::vector<std::string>& arguments) {
  Job job{.command = {program("plenum-heat"), "--json", "--steps", "12"}, .ranks = ranks, .options = options};
  job.command.insert(job.command.end(), arguments.begin(), arguments.end());
  return run(job);
}

std::string checksum_of(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome;
  return app::Json::parse(outcome.out)["checksum"].text();
}

TEST(Heat, HasTheSameBitsHoweverItIsCut) {
  const std::string alone = checksum_of(heat_on(0, "", {"--size", "21"}));
  EXPECT_EQ(checksum_of(heat_on(3, "servers=3,embed=true", {"--size", "21", "--grid", " 1 X 1 x 3"})), alone);
  EXPECT_EQ(checksum_of(heat_on(4, "servers=2,embed=true", {"--size", "21", "--grid", "1,2,2", "--threads", "3"})),
            alone);
  EXPECT_EQ(checksum_of(heat_on(3, "servers=2,embed=true", {"--size", "2"})),
            checksum_of(heat_on(0, "", {"--size", "2"})));
}

TEST(Heat, NamesAGridThatDoesNotFit) {
  for (const auto& [grid, words] :
       {std::pair("2x2", "such as 2x2x1"), {"1x0x1", "above 0"}, {"1x2x1", "the job has 1"}}) {
    const Outcome outcome = heat_on(0, "", {"--grid", grid});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
  }
}

TEST(Heat, VerificationSeesOneStaleFace) {
  const heat::Block whole{20, {}, {20, 20, 20}}, half{20, {}, {10, 20, 20}};
  std::vector<double> before(whole.points()), now(whole.points()), next(half.points());
  heat::initialise(whole, before.data());
  heat::relax(whole, before.data(), heat::Halo(whole), now.data(), 0, 20);
  for (const bool is_stale : {false, true}) {
    heat::Halo halo(half);
    std::copy_n(&now[19 * 400], 400, halo.faces[0][0].begin());
    std::copy_n(&(is_stale ? before : now)[10 * 400], 400, halo.faces[0][1].begin());
    heat::relax(half, now.data(), halo, next.data(), 0, 10);
    EXPECT_EQ(heat::error_after(2, half, next.data()) > heat::tolerance, is_stale);
  }
}

TEST(Fock, VerificationSeesOneLostTask) {
  const fock::Basis basis{4, 3, 2};
  const std::size_t n = basis.size();
  for (const std::size_t lost : {basis.tasks(), std::size_t{17}}) {
    fock::Quartet quartet(basis);
    std::vector<double> sums(n * n), transposed(n * n);
    for (std::size_t task = 0; task < basis.tasks(); ++task) {
      if (task == lost) continue;
      quartet.choose(task);
      for (fock::Tile& tile : quartet.density) {
        for (std::size_t at = 0; at < 9; ++at)
          tile.values[at] = fock::density_at(tile.row + at / 3, tile.column + at % 3, 5);
      }
      quartet.contract();
      for (const fock::Tile& tile : quartet.sums) {
        for (std::size_t at = 0; at < 9; ++at) {
          const std::size_t row = tile.row + at / 3, column = tile.column + at % 3;
          transposed[column * n + row] = sums[row * n + column] += tile.values[at];
        }
      }
    }
    EXPECT_EQ(fock::count_wrong(basis, 5, 0, n, sums.data(), transposed.data()) > 0, lost < basis.tasks());
  }
}

}  // namespace
}  // namespace plenum::test
