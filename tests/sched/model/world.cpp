#include "model/world.hpp"

#include "base/wire.hpp"
#include "sched/worker/bindings.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

namespace plenum::sched::model {
namespace {

/// Neither associative nor commutative, so it shows any change in a reduce's tree.
std::uint64_t mix(std::uint64_t left, std::uint64_t right) {
  return (left * 0x9e3779b97f4a7c15 + right) ^ (left >> 29);
}

std::uint64_t expected_reduction(std::uint64_t tasks) {
  std::uint64_t total = 0, first = 0;
  for (std::uint64_t width = std::bit_floor(tasks); width > 0; width /= 2) {
    if ((tasks & width) == 0) continue;
    std::vector<std::uint64_t> row;
    while (row.size() < width) row.push_back(first++);
    for (; row.size() > 1; row.resize(row.size() / 2)) {
      for (std::size_t i = 0; i < row.size() / 2; ++i) row[i] = mix(row[2 * i], row[2 * i + 1]);
    }
    total = mix(total, row[0]);
  }
  return total;
}

}  // namespace

/// The workload of one call on one rank.
class World::Program final : public detail::Workload {
 public:
  Program(const Call& call, std::size_t number, int rank, std::optional<Worker>& worker)
      : call_(call), number_(number), rank_(rank), worker_(worker) {}

  void run(std::size_t index, base::Bytes item, Blob& out) override {
    const std::uint64_t task = call_.kind == RunKind::explore ? detail::decode<std::uint64_t>(item) : index;
    if (const auto place = call_.bound.find(task); place != call_.bound.end()) {
      EXPECT_EQ(place->second, rank_);
    }
    if (call_.crashing.contains(task) && !crashed_in) crashed_in = index;
    // Each call has an array, and each task an element of it.
    const std::byte value{};
    worker_->writes().write(number_ + 1, detail::type_of<char>(), 0, {task, 1, dsm::Action::put}, &value);
    if (call_.kind == RunKind::explore) {
      for (std::uint64_t child = 2 * task + 1; child < std::min(2 * task + 3, call_.tasks); ++child) {
        detail::append_value(out, child);
      }
    }
    if (call_.throwing.contains(task)) throw std::runtime_error(std::to_string(task));
    if (call_.kind == RunKind::map) detail::append_value(out, task * task);
    if (call_.kind == RunKind::reduce) reduction.run(task, {}, out);
  }
  void keep(std::size_t task, base::Bytes result) override {
    EXPECT_EQ(detail::decode<std::uint64_t>(result), task * task);
    kept.push_back(task);
  }
  void absorb(const Subtree& tree) override { reduction.absorb(tree); }
  std::vector<Subtree> flush() override { return reduction.flush(); }
  void forget() override { reduction.forget(); }
  std::vector<Subtree> fold(std::vector<Subtree> trees) override { return reduction.fold(std::move(trees)); }

  std::identity leaf;
  detail::Reduction<std::uint64_t, std::identity, decltype(mix)> reduction{leaf, mix};
  std::vector<std::uint64_t> kept;
  std::optional<std::uint64_t> crashed_in;

 private:
  const Call& call_;
  std::size_t number_;
  int rank_;
  std::optional<Worker>& worker_;
};

World::World(const Scenario& scenario)
    : scenario_(scenario),
      random_(scenario.seed),
      network_(scenario.workers, scenario.domains, scenario.limits),
      ranks_(scenario.workers) {
  for (const Call& call : scenario_.calls) effects_.emplace_back(call.tasks);
  network_.on_visible = [this](base::Bytes log) {
    dsm::for_each_held_op(
        log, [this](const dsm::HeldOp& held, base::Bytes op) { ++effects_[held.object - 1][dsm::take_op(op).offset]; });
  };
  network_.on_expel = [this](int rank) { announce(rank); };
}

void World::run() {
  constexpr std::uint64_t most_steps = 2'000'000;
  std::vector<Step> next;
  for (Time deadline = never; !testing::Test::HasFailure(); ++steps) {
    ASSERT_LT(steps, most_steps) << "the run makes no progress";
    for (auto [it, end] = scenario_.faults.equal_range(steps); it != end; ++it)
      inject(it->second.first, it->second.second);
    next.clear();
    network_.offer(next);
    if (!scenario_.calm || next.empty()) {
      for (int rank = 0; rank < scenario_.workers; ++rank) offer(rank, next);
    }
    if (!next.empty()) {
      next[random_() % next.size()]();
    } else if (!unblock(deadline)) {
      break;
    }
    const bool stalls = !scenario_.calm && random_() % 50 == 0;
    deadline = network_.pass(stalls ? Time(random_() % 30'000'000) : std::chrono::microseconds(1));
  }
  for (const Rank& rank : ranks_) EXPECT_EQ(rank.state, State::gone) << "a worker hangs in call " << rank.call;
  EXPECT_TRUE(network_.empty());
  for (const auto& effects : effects_) EXPECT_TRUE(std::ranges::all_of(effects, [](int count) { return count <= 1; }));
}

void World::inject(int rank, Fault fault) {
  Rank& victim = ranks_[rank];
  if (victim.state != State::working) return;
  victim.state = fault == Fault::pause ? State::paused : State::silent;
  if (fault == Fault::kill_in_task && victim.worker && victim.worker->can_compute()) {
    network_.running(rank) = victim.worker->agenda().next().begin + 1;
  }
  if (fault != Fault::pause && fault != Fault::freeze && scenario_.prompt_detection) announce(rank);
}

void World::announce(int rank) {
  if (std::exchange(ranks_[rank].state, State::gone) == State::gone) return;
  ++deaths;
  network_.depart(rank, dsm::Departure::lost);
}

void World::offer(int rank, std::vector<Step>& next) {
  Rank& self = ranks_[rank];
  if (self.state == State::paused && random_() % 64 == 0) self.state = State::working;
  if (self.state != State::working) return;
  if (!self.worker) {
    next.emplace_back([this, rank] { start_call(rank); });
    return;
  }
  // A message that waits in the inbox may as well still be on its way.
  if (!network_.inbox(rank).empty()) {
    next.emplace_back([this, rank] {
      ranks_[rank].worker->receive(network_.inbox(rank).front());
      network_.inbox(rank).pop_front();
      if (ranks_[rank].worker->finished()) end_call(rank);
    });
    if (scenario_.calm) return;
  }
  if (self.worker->report_due()) {
    next.emplace_back([&self] { self.worker->report(); });
  } else if (self.worker->can_compute()) {
    next.emplace_back([this, rank] { compute(rank); });
  }
}

/// With nothing else to do: lets time pass, or wakes a worker, or announces a loss.
bool World::unblock(Time deadline) {
  if (deadline != never) {
    network_.pass(std::max(deadline - network_.now(), Time::zero()));
    return true;
  }
  if (const auto paused = std::ranges::find(ranks_, State::paused, &Rank::state); paused != ranks_.end()) {
    paused->state = State::working;
    return true;
  }
  const auto silent = std::ranges::find(ranks_, State::silent, &Rank::state);
  if (silent == ranks_.end()) return false;
  waited_for_detection |= std::ranges::count(ranks_, State::working, &Rank::state) > 0;
  announce(static_cast<int>(silent - ranks_.begin()));
  return true;
}

void World::start_call(int rank) {
  Rank& self = ranks_[rank];
  if (self.call == scenario_.calls.size()) {
    self.state = State::gone;
    return network_.depart(rank, dsm::Departure::closed);
  }
  const Call& call = scenario_.calls[self.call];
  Join join{.members = {{0, ranks_.size()}},
            .spec = {.kind = call.kind, .tasks = call.tasks, .value_size = 8, .settings = call.settings}};
  if (call.kind == RunKind::explore && call.tasks > 0) {
    join.spec.tasks = 1;
    detail::append_value(join.roots, std::uint64_t{0});
  }
  std::vector<int> members;
  while (members.size() < ranks_.size()) members.push_back(static_cast<int>(members.size()));
  bind_tasks(join,
             [&](std::size_t task) { return call.bound.contains(task) ? Place::rank(call.bound.at(task)) : Place(); },
             members, {});
  self.program = std::make_shared<Program>(call, self.call, rank, self.worker);
  self.worker.emplace(
      std::move(join), *self.program,
      Workbench{network_.scratch(rank), [this, rank](base::Bytes message) { network_.send_from(rank, message); },
                nullptr, scenario_.limits.piece_bytes});
}

void World::compute(int rank) {
  Rank& self = ranks_[rank];
  const std::uint64_t tasks = self.worker->compute();
  const Time busy = scenario_.task_time * static_cast<Time::rep>(tasks);
  executions += tasks;
  self.worker->computed(tasks, busy);
  network_.pass(busy / scenario_.workers);
  if (!self.program->crashed_in) return;
  network_.running(rank) = *self.program->crashed_in + 1;
  network_.scratch(rank).crashed = scenario_.crashes_show;
  inject(rank, Fault::kill);
}

void World::end_call(int rank) {
  Rank& self = ranks_[rank];
  const Call& call = scenario_.calls[self.call];
  const std::vector<TaskFailure> mine = self.worker->conclude();
  if (failures.size() == self.call) {
    failures.push_back(mine);
    stats.push_back(self.worker->stats());
  }
  EXPECT_TRUE(std::ranges::equal(mine, failures[self.call], {}, &TaskFailure::task, &TaskFailure::task));

  // Only a task that throws, crashes, or is bound to a rank that may have been lost, may fail.
  std::set<std::uint64_t> failed;
  for (const TaskFailure& failure : mine) {
    const bool threw = std::isdigit(failure.reason[0]) != 0 && failure.reason.find(' ') == std::string::npos;
    const std::uint64_t task = threw ? std::stoull(failure.reason) : failure.task;
    EXPECT_TRUE(failed.insert(task).second);
    const auto place = call.bound.find(task);
    const bool homeless =
        place != call.bound.end() && (place->second >= scenario_.workers || ranks_[place->second].state == State::gone);
    EXPECT_TRUE(threw || call.crashing.contains(task) || homeless) << task << ": " << failure.reason;
  }
  check_effects(self.call, failed);
  if (call.kind == RunKind::reduce && failed.empty()) {
    EXPECT_EQ(self.program->reduction.finish(0), expected_reduction(call.tasks));
  }
  if (call.kind == RunKind::map) {
    EXPECT_EQ(self.program->kept.size() + failed.size(), call.tasks);
    EXPECT_EQ(std::ranges::adjacent_find(self.program->kept, std::greater_equal()), self.program->kept.end());
  }
  EXPECT_TRUE(network_.inbox(rank).empty()) << "a message followed the outcome";
  self.worker.reset();
  ++self.call;
}

void World::check_effects(std::size_t number, const std::set<std::uint64_t>& failed) {
  const Call& call = scenario_.calls[number];
  const std::vector<int>& effects = effects_[number];
  for (std::uint64_t task = 0; task < call.tasks; ++task) {
    const bool exists = call.kind != RunKind::explore || task == 0 || effects[(task - 1) / 2] == 1;
    const bool must_fail = call.throwing.contains(task) || call.crashing.contains(task);
    ASSERT_TRUE(!exists || !must_fail || failed.contains(task)) << "task " << task << " of call " << number;
    ASSERT_EQ(effects[task], exists && !failed.contains(task) ? 1 : 0) << "task " << task << " of call " << number;
  }
}

}  // namespace plenum::sched::model
