// Provisioning, with machines that accept, refuse, stay silent or die on the way.

#include "sched/broker/agency.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <random>

namespace plenum::sched {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

enum class Conduct { joins, refuses, ignores, accepts_and_vanishes, joins_and_dies, joins_and_stalls };

/// One member, which is endpoint 0, and a market of machines. Each worker's events keep their order.
class Market final : Outbox, Recruiter {
 public:
  explicit Market(std::uint64_t seed = 0, Time hope = {}) : random_(seed), agency_(broker_, *this, *this, hope) {}

  void add(const std::string& name, Conduct conduct, double speed, std::uint64_t free = 1,
           std::vector<std::string> labels = {}) {
    machines_.push_back({name, free, speed, std::move(labels)});
    conducts_[name] = conduct;
  }

  /// One that comes unasked, and can run the jobs of this plugin alone.
  void walk_in(const std::string& name, const std::string& plugin) {
    asked.push_back(name);
    const auto guest = static_cast<Endpoint>(asked.size());
    plugins_[guest] = plugin;
    agency_.arrived(guest, {.name = name, .labels = {"gpu"}}, now_);
    events_[guest].emplace_back([this, guest] { agency_.available(guest); });
  }
  Time now() const { return now_; }

  /// Tasks below `labelled` are bound to "gpu". The member is slow: it acts only when nothing else can happen.
  Outcome run(const Growth& growth, std::uint64_t labelled = 0, const std::string& plugin = {}) {
    Join join{
        .members = {{0, 1}}, .spec = {.tasks = 100, .job = "job"}, .hiring = {.plugin = {plugin}, .growth = {growth}}};
    if (labelled > 0) join.bindings = {{{{0, labelled}}, {}, "the label 'gpu'", "gpu"}};
    join.spec.settings.duplicates = false;
    outcome_.reset();
    broker_.receive(0, join, now_);
    for (int step = 0; !outcome_ && step < 100'000; ++step) {
      const Time deadline = agency_.tick(now_);
      std::erase_if(events_, [](const auto& entry) { return entry.second.empty(); });
      const std::size_t member = events_.count(0), others = events_.size() - member;
      if (others == 0 && deadline != never) {
        now_ = deadline;
      } else if (!events_.empty()) {
        auto& queue = std::next(events_.begin(), others > 0 ? member + random_() % others : 0)->second;
        const auto event = std::move(queue.front());
        queue.pop_front();
        event();
      }
    }
    return outcome_.value();
  }

  /// Opens a run of another group, whose one task is bound to a member that never comes.
  void open_stalled_run() {
    broker_.receive(90,
                    Join{.group = 1,
                         .members = {{90, 92}},
                         .spec = {.tasks = 1, .job = "job"},
                         .bindings = {{{{0, 1}}, {{91, 92}}, "rank 1"}}},
                    now_);
  }

  std::vector<std::string> asked;
  std::map<std::uint64_t, std::string> done_by;  ///< by task
  std::function<void()> on_discovery;
  int briefings = 0;

 private:
  /// The registry takes a while to read.
  bool is_informed(const Hiring&) override {
    constexpr Endpoint registry = 1000;
    if (!has_listing_ && events_[registry].empty()) events_[registry].emplace_back([this] { has_listing_ = true; });
    return has_listing_;
  }

  void brief(Endpoint guest, const Hiring& hiring) override {
    ++briefings;
    const std::string refusal = plugins_.at(guest) == hiring.plugin.path ? "" : asked[guest - 1] + " declined";
    events_[guest].emplace_back([this, guest, refusal] { agency_.briefed(guest, refusal); });
  }

  std::vector<Machine> discover(const Hiring&, std::vector<std::string>&) override {
    EXPECT_TRUE(std::exchange(has_listing_, false));
    std::vector<Machine> listed = machines_;
    if (on_discovery) std::exchange(on_discovery, {})();
    return listed;
  }

  Endpoint request(const Machine& machine, const Hiring&) override {
    asked.push_back(machine.name);
    const auto guest = static_cast<Endpoint>(asked.size());
    const Conduct conduct = conducts_[machine.name];
    if (conduct == Conduct::refuses) dismiss(guest, "declined");
    if (conduct == Conduct::refuses || conduct == Conduct::ignores) return guest;
    events_[guest].emplace_back([this, guest] { agency_.accepted(guest, now_); });
    if (conduct != Conduct::accepts_and_vanishes)
      events_[guest].emplace_back([this, guest] { agency_.available(guest); });
    return guest;
  }

  void dismiss(Endpoint guest, const std::string& reason) override {
    events_[guest].emplace_back([this, guest, reason] {
      events_[guest].clear();
      broker_.depart(guest, true, now_);
      agency_.departed(guest, asked[guest - 1] + " " + reason);
    });
  }

  void send(Endpoint worker, ToWorker message) override {
    if (std::holds_alternative<Invitation>(message) && conducts_[asked[worker - 1]] != Conduct::joins_and_stalls)
      events_[worker].emplace_back([this, worker] { broker_.receive(worker, Report{.wants_more = true}, now_); });
    const auto* grant = std::get_if<Grant>(&message);
    if (grant == nullptr) return;
    if (worker > 0 && conducts_[asked[worker - 1]] == Conduct::joins_and_dies) return dismiss(worker, "died");
    events_[worker].emplace_back([this, worker, tasks = grant->tasks] {
      broker_.receive(worker, Report{.ran = tasks, .wants_more = true}, now_);
    });
  }

  void finish(std::span<const Endpoint> workers, const std::shared_ptr<const Outcome>& outcome) override {
    if (std::ranges::count(workers, 0) > 0) outcome_ = *outcome;
    for (const Endpoint worker : workers) {
      if (worker > 0) events_[worker].emplace_back([this, worker] { agency_.available(worker); });
    }
  }

  void expel(Endpoint, std::string_view) override { ADD_FAILURE(); }
  void note(Event event, const Spec&, Interval tasks, Endpoint worker) override {
    for (std::uint64_t task = tasks.begin; task < tasks.end && event == Event::committed; ++task) {
      done_by[task] = worker == 0 ? "member" : asked[worker - 1];
    }
  }

  std::mt19937_64 random_;
  Broker broker_{*this};
  Agency agency_;
  Time now_{};
  std::vector<Machine> machines_;
  std::map<std::string, Conduct> conducts_;
  std::map<Endpoint, std::deque<std::function<void()>>> events_;
  std::map<Endpoint, std::string> plugins_;
  std::optional<Outcome> outcome_;
  bool has_listing_ = false;
};

TEST(Provisioning, GoesOnWithoutAWorkerThatNeverHasItsTaskMade) {
  Market market;
  market.add("stuck", Conduct::joins_and_stalls, 1);
  EXPECT_EQ(market.run({.from_daemons = 1}).stats.workers_joined, 1);
  EXPECT_EQ(market.done_by.size(), 100);
}

TEST(Provisioning, TakesRefusalAndSilenceOnToTheNextFastestMachine) {
  Market market;
  market.add("slow", Conduct::joins, 1);
  market.add("busy", Conduct::refuses, 5, 4);
  market.add("good", Conduct::joins, 2);
  market.add("mute", Conduct::ignores, 4);
  market.add("flaky", Conduct::accepts_and_vanishes, 3);
  EXPECT_EQ(market.run({.from_daemons = 1}).stats.workers_joined, 1);
  EXPECT_THAT(market.asked, ElementsAre("busy", "mute", "flaky", "good"));
}

TEST(Provisioning, GoesOnWithFewerAndKeepsThemForTheNextRun) {
  Market market;
  market.add("pair", Conduct::joins, 1, 2, {"lab"});
  market.add("other", Conduct::joins, 9, 9);
  EXPECT_EQ(market.run({.spawned = 1, .from_daemons = 5, .label = "lab", .required = true}).stats.workers_joined, 3);
  EXPECT_EQ(market.run({.spawned = 1, .from_daemons = 2, .label = "lab"}).stats.workers_joined, 3);
  EXPECT_THAT(market.asked, ElementsAre("", "pair", "pair"));
}

TEST(Provisioning, CountsNoWorkerWithAnotherPluginOrLabel) {
  Market market;
  market.add("plain", Conduct::joins, 1, 9);
  market.run({.from_daemons = 1}, 0, "first.so");
  EXPECT_EQ(market.run({.from_daemons = 1, .required = true}, 0, "second.so").stats.workers_joined, 1);
  EXPECT_EQ(market.asked.size(), 2);
  EXPECT_TRUE(market.run({.from_daemons = 1, .label = "gpu", .required = true}, 0, "second.so").shortage);
}

TEST(Provisioning, MovesAWorkerThatIdlesInOneRunToAnotherThatWaitsForIt) {
  Market market;
  market.add("only", Conduct::joins, 1, 1, {"gpu"});
  market.run({.from_daemons = 1});
  market.open_stalled_run();
  EXPECT_TRUE(market.run({.from_daemons = 1}, 10).failures.stretches.empty());
  EXPECT_EQ(market.run({.from_daemons = 1, .required = true}).stats.workers_joined, 1);
  EXPECT_EQ(market.asked.size(), 1);
}

TEST(Provisioning, WithNoSuccessOnlyARunThatRequiresWorkersFails) {
  Market market;
  market.add("busy", Conduct::refuses, 1);
  market.add("mute", Conduct::ignores, 1);
  EXPECT_EQ(market.run({.from_daemons = 2}).stats.tasks, 100);
  market.done_by.clear();
  const Outcome refused = market.run({.from_daemons = 2, .required = true});
  EXPECT_TRUE(refused.shortage);
  EXPECT_THAT(refused.misuse, HasSubstr("busy declined; mute did not answer in time"));
  EXPECT_TRUE(market.done_by.empty());
}

TEST(Provisioning, IsTriedAgainWhenOnlyPostponedTasksAreLeft) {
  Market market;
  market.on_discovery = [&] { market.add("late", Conduct::joins, 1, 1, {"gpu"}); };
  EXPECT_TRUE(market.run({.from_daemons = 1}, 10).failures.stretches.empty());
  for (const auto& [task, worker] : market.done_by) EXPECT_EQ(worker, task < 10 ? "late" : "member");

  const Outcome without = Market().run({}, 10);
  ASSERT_EQ(Failures(without.failures).size(), 10);
  EXPECT_THAT(Failures(without.failures)[0].reason, HasSubstr("no machine with the label 'gpu'"));
}

TEST(Provisioning, BriefsThoseThatComeUnaskedOnceForEachJobAndWaitsForMore) {
  constexpr Time hope = std::chrono::minutes(1);
  Market market(0, hope);
  market.walk_in("one", "first.so");
  market.walk_in("two", "second.so");
  for (int round = 0; round < 2; ++round) {
    for (const auto& [plugin, worker] : {std::pair("first.so", "one"), std::pair("second.so", "two")}) {
      EXPECT_EQ(market.run({}, 10, plugin).stats.workers_joined, 1);
      EXPECT_EQ(market.done_by[0], worker);
    }
  }
  EXPECT_EQ(market.briefings, 4);
  EXPECT_EQ(market.now(), Time::zero());
  EXPECT_THAT(market.run({.required = true}, 0, "third.so").misuse, HasSubstr("one declined; two declined"));
  EXPECT_EQ(market.now(), hope);
  EXPECT_EQ(Failures(market.run({}, 10, "third.so").failures).size(), 10);
  EXPECT_EQ(market.now(), 2 * hope);
}

TEST(Provisioning, EndsInAnyMarketWithEachTaskDoneInItsPlaceOrFailed) {
  for (std::uint64_t seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    Market market(seed);
    bool anyone = false, good_gpu = false, dying_gpu = false;
    for (std::uint64_t i = random() % 6; i > 0; --i) {
      const auto conduct = Conduct(random() % 5);
      const bool gpu = random() % 2 == 0;
      market.add((gpu ? "gpu" : "cpu") + std::to_string(i), conduct, static_cast<double>(random() % 9),
                 1 + random() % 3, {gpu ? "gpu" : "cpu"});
      anyone |= conduct == Conduct::joins || conduct == Conduct::joins_and_dies;
      good_gpu |= gpu && conduct == Conduct::joins;
      dying_gpu |= gpu && conduct == Conduct::joins_and_dies;
    }
    const Growth growth{.from_daemons = 1 + random() % 4, .required = random() % 2 == 0};
    const std::uint64_t labelled = random() % 2 * 30;
    const Outcome outcome = market.run(growth, labelled);
    ASSERT_EQ(outcome.shortage, growth.required && !anyone);
    if (outcome.shortage) continue;
    EXPECT_EQ(market.done_by.size() + Failures(outcome.failures).size(), 100);
    for (const auto& [task, worker] : market.done_by) EXPECT_TRUE(task >= labelled || worker.starts_with("gpu"));
    for (const auto& failure : Failures(outcome.failures))
      EXPECT_TRUE(failure.task < labelled && (!good_gpu || dying_gpu));
  }
}

}  // namespace
}  // namespace plenum::sched
