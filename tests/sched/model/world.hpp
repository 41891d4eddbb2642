#pragma once

#include "model/network.hpp"
#include "sched/worker/worker.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace plenum::sched::model {

/// One call of a pool. In an explore the tasks are the nodes of a binary tree, numbered as in a heap.
struct Call {
  RunKind kind = RunKind::for_each;
  std::uint64_t tasks = 0;
  Settings settings{};
  std::set<std::uint64_t> throwing{}, crashing{};
  std::map<std::uint64_t, int> bound{};  ///< the rank, by task
};

enum class Fault { kill, kill_in_task, freeze, pause };

struct Scenario {
  std::uint64_t seed = 0;
  int workers = 2, domains = 1;
  std::vector<Call> calls{};
  Time task_time = std::chrono::microseconds(500);
  Limits limits{};
  std::multimap<std::uint64_t, std::pair<int, Fault>> faults{};  ///< by step
  /// If not, a loss is announced only once nothing else can happen.
  bool prompt_detection = false;
  /// If so, messages take no time, and so workers are never late.
  bool calm = false;
  /// Whether a server can tell that a crashing task's worker died of its own fault.
  bool crashes_show = false;
};

/// Runs a scenario on real workers and stations, in a seeded order. It fails the test unless each survivor gets each
/// call's right result, with each task's writes visible once, and the stations end up empty.
class World {
 public:
  explicit World(const Scenario& scenario);
  void run();

  std::uint64_t steps = 0, executions = 0;
  int deaths = 0;
  /// Whether the survivors were ever stuck until a loss was announced.
  bool waited_for_detection = false;
  std::vector<PoolStats> stats;                    ///< by call
  std::vector<std::vector<TaskFailure>> failures;  ///< by call

 private:
  class Program;
  enum class State { working, paused, silent, gone };
  struct Rank {
    State state = State::working;
    std::size_t call = 0;
    std::shared_ptr<Program> program;
    std::optional<Worker> worker;
  };

  void inject(int rank, Fault fault);
  void offer(int rank, std::vector<Step>& next);
  bool unblock(Time deadline);
  void announce(int rank);
  void start_call(int rank);
  void compute(int rank);
  void end_call(int rank);
  void check_effects(std::size_t call, const std::set<std::uint64_t>& failed);

  Scenario scenario_;
  std::mt19937_64 random_;
  Network network_;
  std::deque<Rank> ranks_;
  std::vector<std::vector<int>> effects_;  // visible writes, by call and task
};

}  // namespace plenum::sched::model
