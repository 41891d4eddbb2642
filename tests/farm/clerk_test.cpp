// The clerk among workers that claim any task, fail and die, in seeded orders.

#include "farm/office/clerk.hpp"

#include "dsm/simulation/random.hpp"
#include "sched/settings.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace plenum::farm {
namespace {

using namespace std::chrono_literals;

/// Stands for the books, and for workers whose pool hands a task out again whenever it likes.
class Model final : public Records {
 public:
  explicit Model(std::uint64_t seed)
      : random_(seed),
        tasks_(random_.between(1, 12)),
        tries_(random_.between(1, 3)),
        clerk_(tasks_.size(), {.tries = tries_}, *this, std::bind_front(&Model::deliver, this)) {}

  void run(bool stops) {
    for (int steps = random_.below(200); steps > 0; --steps) step(true);
    if (stops) clerk_.stop();
    for (int steps = 0; is_busy() || (!stops && !std::ranges::all_of(tasks_, &Task::finished)); ++steps) {
      ASSERT_LT(steps, 100'000) << "a claim was never answered, or a task never ran";
      step(false);
    }
    clerk_.fail_rest({.status = -1});
    EXPECT_TRUE(std::ranges::all_of(tasks_, &Task::finished));
  }

 private:
  enum class State : std::uint8_t { idle, claiming, running, dying };
  struct Worker {
    State state = State::idle;
    std::uint64_t task = 0, tries = 0;
    bool has_command = false;
    std::string printed{};
  };
  struct Task {
    bool finished = false;
    std::string output{}, expected{};
  };

  ToWorker begin(std::uint64_t task) override {
    tasks_[task].output.clear();
    return {ToWorker::Kind::run, task};
  }
  void add(std::uint64_t task, Bytes out, Bytes /*err*/) override { tasks_[task].output += text_of(out); }
  void finish(std::uint64_t task, const Ending& ending) override {
    EXPECT_FALSE(std::exchange(tasks_[task].finished, true)) << "it was logged twice";
    if (ending.status >= 0) {
      EXPECT_EQ(tasks_[task].output, tasks_[task].expected);
    }
  }
  bool has_room() const override { return has_room_; }

  bool is_busy() const {
    return std::ranges::any_of(workers_, [](const Worker& worker) { return worker.state != State::idle; });
  }

  void deliver(int to, const ToWorker& message) {
    Worker& worker = workers_.at(to);
    if (message.kind == ToWorker::Kind::run) {
      EXPECT_FALSE(clerk_.is_stopped());
      EXPECT_FALSE(tasks_.at(message.number).finished);
      EXPECT_EQ(message.number, worker.task);
      EXPECT_LE(++worker.tries, tries_);
      for (const Worker& other : workers_)
        EXPECT_FALSE(other.has_command && other.task == worker.task) << "twice at once";
      worker.has_command = true;
      worker.printed.clear();
      if (worker.state != State::dying) worker.state = State::running;
    } else if (message.kind == ToWorker::Kind::done && worker.state != State::dying) {
      EXPECT_TRUE(tasks_[worker.task].finished || clerk_.is_stopped());
      worker = {};
    }
  }

  void step(bool has_faults) {
    const int index = random_.below(workers_.size());
    Worker& worker = workers_.at(index);
    has_room_ = !random_.one_in(4);
    if (random_.one_in(5)) return clerk_.tick({});
    if (worker.state == State::dying) {
      worker = {};
      clerk_.receive(index, {ToClerk::Kind::lost}, {});
    } else if (has_faults && random_.one_in(10)) {
      worker.state = State::dying;  // its command lives on until the loss is told
    } else if (worker.state == State::idle && !clerk_.is_stopped()) {
      worker = {State::claiming, static_cast<std::uint64_t>(random_.below(tasks_.size()))};
      clerk_.receive(index, {ToClerk::Kind::claim, worker.task}, {});
    } else if (worker.state == State::running) {
      const std::string piece = fmt::format("{} ", random_.next());
      worker.printed += piece;
      worker.has_command = random_.one_in(2);
      tasks_[worker.task].expected = worker.printed;
      const auto kind = worker.has_command ? ToClerk::Kind::output : ToClerk::Kind::ended;
      clerk_.receive(index, {kind, 0, bytes_of(piece), {}, {.status = random_.below(2)}}, {});
    }
  }

  test::Random random_;
  std::vector<Task> tasks_;
  std::uint64_t tries_;
  std::array<Worker, 4> workers_{};
  bool has_room_ = true;
  Clerk clerk_;
};

TEST(Clerk, EachTaskIsLoggedOnceWithItsLastOutputAndNeverRunsTwiceAtOnce) {
  for (std::uint64_t seed = 0; seed < test::setting("PLENUM_TEST_SEEDS", 5000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Model(seed).run(seed % 4 == 0);
  }
}

struct NoRecords final : Records {
  ToWorker begin(std::uint64_t task) override { return {ToWorker::Kind::run, task}; }
  void add(std::uint64_t /*task*/, Bytes /*out*/, Bytes /*err*/) override {}
  void finish(std::uint64_t /*task*/, const Ending& /*ending*/) override {}
  bool has_room() const override { return true; }
};

TEST(Clerk, ACommandExpiresAfterAMultipleOfTheMedianOfThreeSuccesses) {
  NoRecords records;
  int expired = 0;
  Clerk clerk(5, {.timeout = {.of_median = 2}}, records,
              [&](int, const ToWorker& message) { expired += message.kind == ToWorker::Kind::expire ? 1 : 0; });
  const Clock::time_point start;
  clerk.receive(0, {ToClerk::Kind::claim, 0}, start);
  std::uint64_t task = 0;
  for (const auto& [seconds, status] : {std::pair(9.0, 0), {1.0, 0}, {0.1, 1}, {3.0, 0}}) {
    clerk.tick(start + 100s);
    clerk.receive(1, {ToClerk::Kind::claim, ++task}, start);
    clerk.receive(1, {.kind = ToClerk::Kind::ended, .ending = {.seconds = seconds, .status = status}}, start);
  }
  clerk.tick(start + 6s);
  EXPECT_EQ(expired, 0);
  clerk.tick(start + 6001ms);
  clerk.tick(start + 7s);
  EXPECT_EQ(expired, 1);
}

}  // namespace
}  // namespace plenum::farm
