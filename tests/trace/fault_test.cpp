#include <csignal>
#include <cstring>
#include <thread>

#include "jobs.hpp"
#include "ledger.hpp"
#include "plenum/trace.hpp"

namespace plenum::trace::test {
namespace {

using namespace std::chrono_literals;
using plenum::test::Ledger;
using plenum::test::Ledgers;

/// A job that reads until it is killed, with what it and its trace say of it afterwards.
class KilledJob {
 public:
  static constexpr int relayed = 3;  // the last layout, which needs network namespaces

  KilledJob(int layout, Mode mode) {
    static const std::array<std::pair<int, std::string>, 4> layouts{
        {{2, ""}, {2, "servers=2 tracers=2 embed=true"}, {4, "servers=1 tracers=1"}, {2, "tracers=1 embed=true"}}};
    options = layouts.at(layout).second + " trace_mode=" + std::string(name_of(mode));
    overwrite(scratch_ / "ledger", std::string(sizeof(Ledgers), '\0'));
    job_.emplace(Job{.command = {program("traced-job"), "endless", scratch_ / "ledger"},
                     .ranks = layouts.at(layout).first,
                     .options = options + " trace=" + directory(),
                     .transport = layout == relayed ? "nodes" : "memory"});
    job_->wait_for_output("ready");
  }

  std::string directory() const { return scratch_ / "traces"; }

  /// Returns when the first signal was sent.
  Ledger::Clock::time_point kill(int signal) {
    const std::vector<pid_t> processes = job_->processes();
    const auto time = Ledger::Clock::now();
    for (const pid_t process : processes) ::kill(process, signal);
    job_->wait();
    while (!job_->processes().empty()) std::this_thread::yield();
    const std::string bytes = plenum::test::read_file(scratch_ / "ledger");
    std::memcpy(static_cast<void*>(ledgers.get()), bytes.data(), sizeof(Ledgers));
    return time;
  }

  /// Checks all but how much was lost, and returns each rank's reads.
  std::array<std::uint64_t, 2> check_trace() const {
    Trace trace = Trace::open({directory()});
    EXPECT_FALSE(trace.summary().complete());
    expect_sound_times(trace);
    const TraceSummary summary = read_trace_summary({directory()}, {.ranks = "0-1"});
    const std::array<std::uint64_t, 2> reads{summary.ranks.at(0).reads, summary.ranks.at(1).reads};
    for (int rank = 0; rank < 2; ++rank)
      EXPECT_LE(reads[rank], ledgers->at(rank).reads_by(Ledger::Clock::now()) + 1000);

    read_with_h5py(directory());
    EXPECT_FALSE(tool_json({"gather", directory(), "-o", scratch_ / "gathered"})["complete"].boolean());
    const Json gets = read_with_h5py(scratch_ / "gathered")["gets"];
    EXPECT_EQ(gets.contains("table") ? gets["table"].count() : 0, summary.mode == "events" ? reads[0] + reads[1] : 0);
    EXPECT_EQ(read_trace_summary({scratch_ / "gathered"}, {.ranks = "0-1"}).objects, summary.objects);
    return reads;
  }

  std::string options;
  std::unique_ptr<Ledgers> ledgers = std::make_unique<Ledgers>();

 private:
  Scratch scratch_;
  std::optional<RunningJob> job_;
};

TEST(KilledJob, LeavesATraceThatNeedsNoRepair) {
  for (const int layout : {0, 1, 2}) {
    KilledJob job(layout, layout == 1 ? Mode::summary : Mode::events);
    TraceSummary before;
    while (before.events < 100'000) before = read_trace_summary({job.directory()}, {.ranks = "0-1"});
    job.kill(layout == 2 ? SIGTERM : SIGKILL);
    const auto reads = job.check_trace();
    for (int rank = 0; rank < 2; ++rank) EXPECT_GE(reads[rank], before.ranks.at(rank).reads);
  }
}

// It needs a quiet machine, so it runs only as the long test trace_kills.
TEST(KilledAtRandom, LosesAtMostATenthOfASecond) {
  std::mt19937 random(testing::UnitTest::GetInstance()->random_seed());
  const bool has_nodes = plenum::test::run({.command = {"true"}, .ranks = 1, .transport = "nodes"}).status == 0;
  KilledJob job(static_cast<int>(random() % (KilledJob::relayed + (has_nodes ? 1 : 0))),
                random() % 3 == 0 ? Mode::summary : Mode::events);
  std::this_thread::sleep_for(std::chrono::milliseconds(random() % 1200));
  const auto killed = job.kill(SIGKILL);
  const auto reads = job.check_trace();
  auto loss = 0ms;
  for (int rank = 0; rank < 2; ++rank) {
    while (job.ledgers->at(rank).reads_by(killed - loss) > reads[rank]) ++loss;
  }
  std::cout << "lost the last " << loss.count() << " ms with " << job.options << "\n";
  EXPECT_LE(loss, 100ms);
}

TEST(KilledRank, LosesNothing) {
  if (!plenum::test::mpi_survives()) GTEST_SKIP() << "survival needs Open MPI";
  const Scratch scratch;
  const Outcome outcome = plenum::test::run(
      {.command = {program("plenum-run"), "--survive", "-n", "4", program("traced-job"), "last-rank-dies"},
       .options = "tracers=1 trace=" + scratch / "traces"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const TraceSummary summary = read_trace_summary({scratch / "traces"});
  EXPECT_EQ(summary.object("table").reads, 2U * 4321);
  EXPECT_EQ(summary.kinds.at("worker_lost"), 1U);
  EXPECT_THAT(summary.problems, testing::ElementsAre("ranks that did not close normally: 1"));
}

void expect_one_warning_and_exact_totals(const std::string& errors, const Json& summary) {
  EXPECT_THAT(errors, HasSubstr("totals stay exact"));
  EXPECT_EQ(std::count(errors.begin(), errors.end(), '\n'), 1) << errors;
  EXPECT_EQ(summary["objects"].items().at(0)["reads"].count(), 1'000'000U);
  EXPECT_GT(summary["dropped"].count(), 0U);
  EXPECT_LT(summary["dropped"].count(), 1'000'000U);
  EXPECT_TRUE(summary["complete"].boolean()) << summary["problems"];
}

TEST(ShortOfDisk, ASpentBudgetDoesNotHarmTheJob) {
  const Scratch scratch;
  const Outcome outcome = plenum::test::run(
      {.command = {program("traced-job"), "random-reads"}, .options = "trace_budget=1MiB trace=" + scratch / "traces"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  expect_one_warning_and_exact_totals(outcome.err, tool_json({"summary", scratch / "traces"}));
}

TEST(ShortOfDisk, AFullDiskDoesNotHarmTheJob) {
  const Scratch disk;
  const std::string script =
      R"(mount -t tmpfs -o size=600k disk "$1" || exit 77; "$2" random-reads && "$3" summary --json "$1")";
  if (plenum::test::run({.command = {"unshare", "--map-root-user", "--mount", "true"}}).status != 0)
    GTEST_SKIP() << "no mount namespace";
  const Outcome outcome =
      plenum::test::run({.command = {"unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", disk.path(),
                                     program("traced-job"), program("plenum-trace")},
                         .options = "trace=" + disk.path().string()});
  if (outcome.status == skipped) GTEST_SKIP() << outcome.err;
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("No space left"));
  expect_one_warning_and_exact_totals(outcome.err, outcome.json());
}

}  // namespace
}  // namespace plenum::trace::test
