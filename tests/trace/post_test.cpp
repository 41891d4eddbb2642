#include "trace/manage/post.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "samples.hpp"
#include "support/scratch.hpp"
#include "trace/query/digest.hpp"
#include "trace/query/engine.hpp"
#include "trace/record/recorder.hpp"
#include "trace/record/ring_memory.hpp"

namespace plenum::trace::test {
namespace {

/// One rank, its server and their manager.
struct LoneManager {
  explicit LoneManager(const std::filesystem::path& directory, Mode mode = Mode::events) {
    const Settings settings{.directory = directory, .mode = mode};
    run.mode = mode;
    name_run(run);
    const std::vector<RankInfo> ranks{{.rank = 0}, {.rank = server_rank(0)}};
    post.emplace(memory, ranks, settings, Supervision{run, {}, ranks}, 0,
                 [](const std::string& warning) { ADD_FAILURE() << warning; });
    rank.attach(memory, 0, 0, settings);
    server.attach(memory, 1, server_rank(0), settings);
  }

  void get(const Handle& array, std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) rank.access(Kind::get, array, Reach::local, i * i % 1021 * 8, 8, 8);
  }

  void finish() {
    rank.close();
    server.close();
    post->finish();
  }

  RunInfo run;
  RingMemory memory{2, Calibration::measure()};
  std::optional<Post> post;
  Recorder rank;
  Recorder server;
};

TEST(Post, AnswersLiveAsItsFilesDoLater) {
  for (const Mode mode : {Mode::events, Mode::summary}) {
    const plenum::test::Scratch scratch;
    LoneManager job(scratch.path(), mode);
    job.get(job.rank.define(array_named("a", 1)), 200'000);
    job.get(job.rank.define(array_named("a", 2)), 5);
    job.get(job.rank.define(array_named("b", 3)), 7);
    const TraceSummary live = read_trace_summary({scratch.path()});
    EXPECT_TRUE(live.running && !live.complete);
    EXPECT_EQ(live.object("a").reads, 200'005U);
    EXPECT_EQ(read_trace_summary({scratch.path()}, {.objects = "b"}).events, 7U);
    job.finish();
    const TraceSummary later = read_trace_summary({scratch.path()});
    EXPECT_TRUE(later.complete && !later.running);
    EXPECT_EQ(later.objects, live.objects);
    EXPECT_EQ(read_trace_summary({scratch.path()}, {.objects = "b"}).events, 7U);
  }
}

TEST(Post, KeepsJobsThatStartTogetherApart) {
  const plenum::test::Scratch scratch;
  std::vector<std::string> names(6);
  std::vector<std::thread> jobs;
  jobs.reserve(names.size());
  for (std::size_t j = 0; j < names.size(); ++j) {
    jobs.emplace_back([&, j] {
      LoneManager job(scratch / "new/directory");
      job.get(job.rank.define(array_named("a", 1)), j);
      job.finish();
      names[j] = job.run.name;
    });
  }
  for (std::thread& job : jobs) job.join();
  for (std::size_t j = 0; j < names.size(); ++j) {
    EXPECT_EQ(read_trace_summary({scratch / ("new/directory/" + names[j])}).object("a").reads, j);
  }
}

TEST(Post, TakesAMillionRegionNames) {
  constexpr std::size_t names = 1'000'000;
  const plenum::test::Scratch scratch;
  {
    LoneManager job(scratch.path());
    for (std::size_t i = 0; i < names; ++i)
      job.rank.since(job.rank.now(), Kind::region, job.rank.region("step " + std::to_string(i)));
    job.finish();
  }
  const Trace trace = Trace::open({scratch.path()});
  const Summary& summary = trace.summary();
  EXPECT_TRUE(summary.complete());
  EXPECT_EQ(summary.objects.size(), names + 1);
  EXPECT_EQ(summary.objects.back().path, "step 999999");
  EXPECT_EQ(summary.totals.size(), names + 4);
}

TEST(Post, OutlivesAClientThatSendsNonsense) {
  const plenum::test::Scratch scratch;
  LoneManager job(scratch.path());
  for (const Message& message : {Message{.body = Bytes(3, std::byte{0xff})}, Message{.type = Message::Type::batch}}) {
    std::optional<Connection> client = Connection::to_post(job.run.name, 0);
    ASSERT_TRUE(client);
    client->send(message);
    while (client->open()) {
      client->wait(std::chrono::seconds(1));
      EXPECT_FALSE(client->receive());
    }
  }
  EXPECT_TRUE(ask_post(job.run.name, 0, {}));
}

TEST(Post, ClosesTheDoorOnAnotherUser) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as another user";
  RunInfo run;
  name_run(run);
  Listener listener(run.name, 0);
  const pid_t child = fork();
  if (child == 0) _exit(setuid(65534) == 0 && !Connection::to_post(run.name, 0) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_FALSE(listener.accept());
  const std::optional<Connection> own = Connection::to_post(run.name, 0);
  EXPECT_TRUE(own && listener.accept());
}

}  // namespace
}  // namespace plenum::trace::test
