// The broker's parts, and the broker on its own.

#include "sched/broker/broker.hpp"
#include "sched/broker/policy.hpp"
#include "sched/broker/range_set.hpp"
#include "sched/broker/stores.hpp"
#include "sched/worker/agenda.hpp"

#include <plenum/error.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bitset>
#include <map>
#include <random>

namespace plenum::sched {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

struct Mailbox final : Outbox {
  void send(Endpoint worker, ToWorker message) override {
    if (const auto* grant = std::get_if<Grant>(&message)) grants[worker] = grant->tasks;
    if (const auto* recall = std::get_if<Recall>(&message)) recalls[worker] = recall->tasks;
  }
  void finish(std::span<const Endpoint> workers, const std::shared_ptr<const Outcome>& outcome) override {
    for (const Endpoint worker : workers) outcomes[worker] = *outcome;
  }
  void expel(Endpoint, std::string_view) override { ADD_FAILURE(); }

  std::map<Endpoint, Intervals> grants, recalls;
  std::map<Endpoint, Outcome> outcomes;
};

Join join_of(std::uint64_t workers, std::uint64_t tasks, std::string_view options = {}) {
  return {.members = {{0, workers}}, .spec = {.tasks = tasks, .settings = parse_settings(options)}};
}

/// The sizes of the chunks of 1000 tasks that 4 workers get, who finish in turn.
std::vector<std::uint64_t> chunk_sizes(const std::string& options) {
  Mailbox mail;
  Broker broker(mail);
  std::vector<std::uint64_t> sizes;
  for (Endpoint turn = 0; mail.outcomes.empty(); ++turn) {
    const Endpoint worker = turn % 4;
    const Intervals held = std::exchange(mail.grants[worker], {});
    if (turn < 4) broker.receive(worker, join_of(4, 1000, options), {});
    if (!held.empty()) broker.receive(worker, Report{.ran = held, .busy = count(held) * 1ms, .wants_more = true}, {});
    EXPECT_LT(turn, 10'000);
    if (turn == 10'000) break;
    if (!mail.grants[worker].empty()) sizes.push_back(count(mail.grants[worker]));
  }
  EXPECT_EQ(mail.outcomes[0].stats.chunks, sizes.size());
  return sizes;
}

TEST(Policies, GiveThePublishedChunks) {
  EXPECT_THAT(chunk_sizes("policy=static"), ElementsAre(250, 250, 250, 250));
  EXPECT_EQ(chunk_sizes("policy=self"), std::vector<std::uint64_t>(1000, 1));
  EXPECT_THAT(chunk_sizes("policy=guided"),
              ElementsAre(250, 188, 141, 106, 79, 59, 45, 33, 25, 19, 14, 11, 8, 6, 4, 3, 3, 2, 1, 1, 1, 1));
  std::vector<std::uint64_t> factoring;
  for (const std::uint64_t size : {125, 63, 31, 16, 8, 4, 2, 1}) factoring.insert(factoring.end(), 4, size);
  EXPECT_EQ(chunk_sizes("policy=factoring"), factoring);
}

TEST(Policies, KeepToTheLeastChunkButForTheLast) {
  EXPECT_THAT(chunk_sizes("policy=self min_chunk=300"), ElementsAre(300, 300, 300, 100));
  EXPECT_THAT(chunk_sizes("Policy = GUIDED, min_chunk=150"), ElementsAre(250, 188, 150, 150, 150, 112));
}

TEST(Policies, AdaptiveStartsSmallAndThenFollowsSpeed) {
  Chunker chunker({});
  EXPECT_EQ(chunker.next(1000, 4, {}), 16);
  EXPECT_EQ(chunker.next(1000, 4, {.tasks = 16, .speed = 100, .mean_speed = 100}), 125);
  EXPECT_EQ(chunker.next(1000, 4, {.tasks = 16, .speed = 10, .mean_speed = 100}), 13);
  EXPECT_EQ(chunker.next(1000, 4, {.tasks = 16, .speed = 390, .mean_speed = 100}), 250);
}

TEST(Settings, NameWhatIsWrong) {
  const auto refused = [](const char* text, const char* hint) {
    EXPECT_THAT([&] { parse_settings(text); }, testing::ThrowsMessage<UsageError>(HasSubstr(hint)));
  };
  refused("policy=guidde", "did you mean 'guided'");
  refused("atempts=2", "did you mean 'attempts'");
  refused("attempts=0", "from 1 to");
  refused("min_chunk=-4", "whole number");
  refused("task_timeout=5", "with its unit");
}

TEST(RangeSet, AgreesWithABitSet) {
  std::mt19937_64 random(1);
  RangeSet set;
  std::bitset<80> bits;
  for (int step = 0; step < 20'000; ++step) {
    const std::uint64_t begin = random() % 70;
    const Interval part{begin, begin + random() % 10};
    Intervals gaps;
    for (std::uint64_t i = part.begin; i < part.end; ++i) {
      if (!bits[i]) extend(gaps, {i, i + 1});
    }
    ASSERT_EQ(set.gaps(part), gaps);
    ASSERT_EQ(set.intersects(part), count(gaps) < part.size());
    const bool add = random() % 2 == 0;
    add ? set.insert(part) : set.erase(part);
    for (std::uint64_t i = part.begin; i < part.end; ++i) bits[i] = add;
    ASSERT_EQ(set.size(), bits.count());
  }
}

TEST(SubtreeStore, ALateFoldCountsNothingTwice) {
  SubtreeStore store(0);
  store.add({{0, 1, {}}, {2, 1, {}}, {4, 2, {}}, {8, 0, {}}});
  ASSERT_TRUE(store.wants_fold());
  EXPECT_EQ(store.start_fold().size(), 3);
  EXPECT_THAT(store.start_fold(), testing::IsEmpty());
  store.end_fold({{0, 3, {}}, {8, 0, {}}});
  store.end_fold({{0, 2, {}}});
  const std::vector<Subtree> trees = store.take();
  ASSERT_EQ(trees.size(), 2);
  EXPECT_EQ(trees[0].end(), 8);
  EXPECT_EQ(trees[1].end(), 9);
}

TEST(Broker, ChargesOnlyTheTaskThatWasRunning) {
  Mailbox mail;
  Broker broker(mail);
  broker.receive(0, join_of(2, 1000, "policy=static attempts=1"), {});
  broker.receive(1, join_of(2, 1000, "policy=static attempts=1"), {});
  broker.receive(0, Crashed{123}, {});
  broker.depart(0, true, {});
  while (mail.outcomes.empty()) broker.receive(1, Report{.ran = mail.grants[1], .wants_more = true}, {});
  const Failures failures(mail.outcomes[1].failures);
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].task, 123);
  EXPECT_EQ(mail.outcomes[1].stats.workers_lost, 1);
}

TEST(Broker, GuestsHelpAndMayDieButRunNoBoundTask) {
  Mailbox mail;
  Broker broker(mail);
  Join join = join_of(1, 100, "duplicates=false");
  join.spec.job = "job";
  join.bindings = {{{{0, 50}}, {{0, 1}}, "rank 0"}};
  broker.receive(0, join, {});
  for (const Endpoint guest : {7, 8}) broker.admit(*broker.open_to_guests().begin(), guest, {}, {});
  EXPECT_FALSE(mail.grants.contains(7) || mail.grants.contains(8)) << "they are still making their tasks";
  for (const Endpoint guest : {7, 8}) broker.receive(guest, Report{.wants_more = true}, {});
  broker.depart(7, true, {});
  std::uint64_t by_guest = 0;
  for (Intervals held; !(held = std::exchange(mail.grants[8], {})).empty(); by_guest += count(held)) {
    EXPECT_GE(held.front().begin, 50);
    broker.receive(8, Report{.ran = held, .wants_more = true}, {});
  }
  EXPECT_EQ(by_guest, 50);
  while (mail.outcomes.empty()) broker.receive(0, Report{.ran = mail.grants[0], .wants_more = true}, {});
  EXPECT_EQ(mail.outcomes.at(8).stats.workers_joined, 2);
  EXPECT_EQ(mail.outcomes.at(0).stats.workers_lost, 1);
  EXPECT_TRUE(broker.empty());
}

TEST(Broker, SparesAMemberFromTasksThatCrashHoweverLateTheDeathsAreNoticed) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    const std::uint64_t members = 2 + random() % 4, fatal = 1 + random() % (members - 1);
    Mailbox mail;
    Broker broker(mail);
    for (Endpoint member = 0; member < members; ++member)
      broker.receive(member, join_of(members, 12, "policy=self"), {});
    std::map<Endpoint, std::optional<std::uint64_t>> dead;  // with the task, until the broker knows
    for (int step = 0; mail.outcomes.empty() && dead.size() < members && step < 10'000; ++step) {
      const auto member = static_cast<Endpoint>(random() % members);
      const Intervals held = std::exchange(mail.grants[member], {});
      if (dead.contains(member)) {
        if (!dead[member] || random() % 8 != 0) continue;
        broker.receive(member, Crashed{*std::exchange(dead[member], {}), false, true}, {});
        broker.depart(member, true, {});
      } else if (!held.empty() && held[0].begin < fatal) {
        dead[member] = held[0].begin;
      } else if (!held.empty()) {
        broker.receive(member, Report{.ran = held, .wants_more = true}, {});
      }
    }
    ASSERT_LT(dead.size(), members) << "seed " << seed;
    ASSERT_FALSE(mail.outcomes.empty()) << "seed " << seed;
    EXPECT_EQ(Failures(std::move(mail.outcomes.begin()->second.failures)).size(), fatal) << "seed " << seed;
  }
}

TEST(Broker, GuestsDoNotOutrunTheMembersWhoCombineTheirResults) {
  Mailbox mail;
  Broker broker(mail);
  Join join = join_of(1, 1'000'000'000);
  join.spec.kind = RunKind::reduce;
  join.spec.job = "job";
  broker.receive(0, join, {});
  broker.admit(*broker.open_to_guests().begin(), 7, {}, {});
  broker.receive(7, Report{.wants_more = true}, {});
  std::uint64_t leaves = 0;
  for (Intervals held; leaves < 200'000 && !(held = std::exchange(mail.grants[7], {})).empty(); leaves += count(held)) {
    Report report{.ran = held, .wants_more = true};
    for (std::uint64_t task = held[0].begin; task < held[0].end; ++task) report.subtrees.push_back({task, 0, {}});
    broker.receive(7, std::move(report), {});
  }
  EXPECT_LT(leaves, 200'000);
  broker.receive(0, Fold{}, {});
  EXPECT_FALSE(mail.grants[7].empty());
}

/// It reads its messages between tasks, and each takes half of the round trip to arrive.
TEST(Broker, KeepsADistantWorkerBusyUnderAnyPolicy) {
  constexpr Time way = 50ms;
  for (const char* options : {"policy=self", "policy=adaptive", "policy=guided"}) {
    for (const Time task : {Time(100ms), Time(30ms), Time(700ms)}) {
      Mailbox mail;
      Broker broker(mail);
      const Join join = join_of(1, 200, options);
      Agenda agenda(join.spec);
      agenda.set_round_trip(2 * way);
      std::deque<std::pair<Time, Grant>> coming;
      Time now{};
      const auto send = [&](ToBroker message) {
        broker.receive(0, std::move(message), now + way);
        if (!mail.grants[0].empty()) coming.emplace_back(now + 2 * way + 1ms, Grant{std::exchange(mail.grants[0], {})});
      };
      for (send(join); mail.outcomes.empty();) {
        if (!agenda.has_work()) now = std::max(now, coming.at(0).first);
        for (; !coming.empty() && coming.front().first <= now; coming.pop_front()) agenda.take(coming.front().second);
        if (agenda.report_due()) send(agenda.report());
        agenda.ran(1, task);
        now += task;
        if (agenda.report_due()) send(agenda.report());
      }
      EXPECT_LE(now, 200 * task + 2 * (2 * way + 1ms)) << options << ' ' << task.count();
    }
  }
}

TEST(Broker, CallsOffARunOnWhichRanksDisagree) {
  Mailbox mail;
  Broker broker(mail);
  broker.receive(0, join_of(3, 10), {});
  broker.receive(1, join_of(3, 11), {});
  broker.receive(2, join_of(3, 10), {});
  for (Endpoint worker = 0; worker < 3; ++worker) {
    EXPECT_THAT(mail.outcomes.at(worker).misuse, HasSubstr("10 tasks, but rank 1 called for_each with 11"));
  }
  EXPECT_TRUE(broker.empty());
}

TEST(Broker, HandsOverOnlyWhatIsKnownNotToHaveStarted) {
  Mailbox mail;
  Broker broker(mail);
  for (Endpoint worker = 0; worker < 2; ++worker) broker.receive(worker, join_of(2, 20, "policy=static"), {});
  broker.receive(1, Report{.ran = std::exchange(mail.grants[1], {}), .busy = 10s, .wants_more = true}, 10s);
  ASSERT_EQ(mail.recalls[0], (Intervals{{5, 10}}));
  broker.tick(1h);
  EXPECT_EQ(mail.grants[1], Intervals{});
  broker.receive(0, Halted{6, mail.recalls[0]}, 1h);
  EXPECT_EQ(mail.grants[1], (Intervals{{7, 9}}));  // the policy cuts the three in two
}

TEST(Broker, AsksAgainForAWorkerWhoseHandOverCameTooLate) {
  Mailbox mail;
  Broker broker(mail);
  for (Endpoint worker = 0; worker < 3; ++worker) broker.receive(worker, join_of(3, 30, "policy=static"), {});
  broker.receive(2, Report{.ran = {{20, 22}}, .busy = 2s}, 2s);
  broker.receive(0, Report{.ran = {{0, 1}}, .busy = 2s}, 2s);
  broker.receive(1, Report{.ran = {{10, 20}}, .busy = 2s, .wants_more = true}, 2s);
  ASSERT_EQ(mail.recalls.size(), 1);
  const Endpoint asked = mail.recalls.begin()->first;
  const Interval rest = asked == 0 ? Interval{1, 10} : Interval{22, 30};
  broker.receive(asked, Report{.ran = {rest}, .busy = 1s}, 3s);  // it crosses the Recall
  broker.tick(1min);
  EXPECT_FALSE(mail.recalls[2 - asked].empty());
}

TEST(Broker, RacesALoneTaskOnlyOnceItIsOverdueAndUpToItsAttempts) {
  Mailbox mail;
  Broker broker(mail);
  for (Endpoint worker = 0; worker < 5; ++worker) broker.receive(worker, join_of(5, 1, "duplicates=true"), 1s);
  Time now = 1s;
  for (const std::size_t copies : {1, 2, 3}) {
    for (; mail.grants.size() < copies; now += 1ms) broker.tick(now);
    broker.tick(now);
    EXPECT_EQ(mail.grants.size(), copies);
  }
  EXPECT_LT(now, 1100ms);
  EXPECT_EQ(broker.tick(1h), never);
  EXPECT_EQ(mail.grants.size(), 3);
}

}  // namespace
}  // namespace plenum::sched
