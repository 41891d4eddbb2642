#include "dsm/protocol/random_program.hpp"

#include "dsm/port/port.hpp"
#include "dsm/protocol/array_actions.hpp"
#include "dsm/simulation/cluster.hpp"
#include "sched/worker/task_log.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace plenum::test {
namespace {

/// Commits a task's writes as soon as it gets them.
class Committer final : public dsm::Service {
 public:
  explicit Committer(dsm::ServiceHost& host) : host_(host) {}
  void on_message(dsm::Peer from, base::Bytes writes) override {
    host_.apply(base::Buffer(writes), [this, from] { host_.send(from, {}); });
  }
  void on_departure(int, dsm::Departure, const std::string&) override {}

 private:
  dsm::ServiceHost& host_;
};

[[maybe_unused]] const bool committer_registered = dsm::register_service(
    dsm::ServiceId::extension,
    [](dsm::ServiceHost& host) -> std::unique_ptr<dsm::Service> { return std::make_unique<Committer>(host); });

/// The ranks split into two teams. Each object belongs to the world or to team 0, and the others open it by path.
struct Plan {
  explicit Plan(std::uint64_t seed) {
    Random random(seed);
    const bool threaded = random.one_in(2);
    const int most_ranks = threaded ? 3 : most_players;
    const int domains = random.one_in(10) ? 1 : random.between(2, random.one_in(4) ? most_ranks : 3);
    ranks = random.between(std::max(2, domains), std::min(most_ranks, domains + 2));
    players = threaded ? random.between(ranks + 1, most_players) : ranks;
    for (int player = 0; player < players; ++player) rank_of.push_back(player < ranks ? player : random.below(ranks));
    for (int rank = 0; rank < ranks; ++rank) {
      cluster.domains.push_back(rank < domains ? rank : random.below(domains));
      team.push_back(random.one_in(3) ? 1 : 0);
    }
    team[random.below(ranks)] = 0;
    cluster.cache = random.one_in(2) ? 4096 : 64 * random.below(5);
    cluster.segment = 8192;
    cluster.page = 64 << random.below(2);
    cluster.fan_out = random.between(1, 3);  // so that a few domains make deep trees
    shape = {random.between(1, 8), random.between(1, 20)};
    layout = {{random.below(4), random.below(9)}, static_cast<Home>(random.below(4))};
    team_array = random.one_in(4);
    team_variable = random.one_in(3);
    team_mutex = random.one_in(3);
    // Uneven cuts, along either dimension.
    const int members = team_array ? static_cast<int>(std::ranges::count(team, 0)) : ranks, along = random.below(2);
    if (layout.home == Home::tiled && random.one_in(2) && shape[along] >= static_cast<std::size_t>(members)) {
      for (int cut = 0, left = members - 1; left > 0; --left)
        layout.cuts[along].push_back(cut = random.between(cut + 1, static_cast<int>(shape[along]) - left));
    }
  }

  ClusterSpec cluster;
  int ranks, players;
  std::vector<int> rank_of;  ///< of each player. Those that have their rank's number are first threads.
  std::vector<int> team;     ///< of each rank
  Index<2> shape;
  Layout<2> layout;
  bool team_array, team_variable, team_mutex;
};

/// What the players' synchronisation has ordered. The variable counts each one's writes to it in ten bits, so that its
/// value tells which releases a reader has acquired.
struct History {
  explicit History(const Plan& plan) : memory(plan.shape[0] * plan.shape[1]) {}

  PlainMemory memory;
  std::array<std::vector<VectorClock>, most_players> variable_writes;
  std::array<std::uint64_t, most_players> variable_floor{};  // what some finished call has seen or done
  VectorClock unlocked, unlocked_shared, released;
  int writers = 0, readers = 0;
  std::map<std::pair<std::size_t, int>, VectorClock> barriers;  // by step, and round in it
};

/// What a rank's threads share.
class Crew {
 public:
  Crew(Rank& rank, const Plan& plan)
      : team(rank.world().split(plan.team[rank.number()] == 0 ? "a" : "b")), rank_(rank) {
    const auto owner = [&](bool is_teams) -> std::optional<Group> {
      if (!is_teams) return rank.world();
      return plan.team[rank.number()] == 0 ? std::optional(team) : std::nullopt;
    };
    using Value = PlainMemory::Value;
    const auto array = owner(plan.team_array);
    grid.emplace(array ? array->array<Value, 2>("grid", plan.shape, plan.layout) : rank.open_array<Value, 2>("a/grid"));
    const auto variable = owner(plan.team_variable);
    counts.emplace(variable ? variable->variable<std::uint64_t>("counts")
                            : rank.open_variable<std::uint64_t>("a/counts"));
    if (const auto group = owner(plan.team_mutex)) mutex.emplace(group->mutex("lock"));
    for (int player = 0; player < plan.players; ++player) {
      if (plan.rank_of[player] == rank.number()) players.push_back(player);
    }
  }

  /// A barrier of the threads, of which the library knows nothing.
  void meet(VectorClock& clock) {
    const std::size_t meeting = arrivals_++ / players.size();
    met_[meeting].join(clock);
    if (players.size() > 1) rank_.wake_threads();
    const auto all_came = [&] { return arrivals_ >= (meeting + 1) * players.size(); };
    if (!all_came()) rank_.wait_for_thread(all_came);
    clock.join(met_[meeting]);
  }

  Group team;
  std::optional<ArrayActions::Grid> grid;
  std::optional<Variable<std::uint64_t>> counts;
  std::optional<Mutex> mutex;
  std::vector<int> players;
  VectorClock passed_on;  ///< as through a std::atomic

 private:
  Rank& rank_;
  std::size_t arrivals_ = 0;
  std::map<std::size_t, VectorClock> met_;
};

class Player {
 public:
  Player(Rank& rank, Crew& crew, int me, const Plan& plan, History& history, Coverage& coverage)
      : rank_(rank),
        crew_(crew),
        me_(me),
        plan_(plan),
        history_(history),
        grid_(*crew.grid, history.memory, me, clock_, coverage),
        counts_(*crew.counts),
        mutex_(crew.mutex) {
    clock_.epochs[me_] = 1;
  }

  void play(const std::vector<std::uint64_t>& steps) {
    for (std::size_t number = 0; number < steps.size(); ++number) step(number, Random(steps[number]));
    grid_.close_view();
    barrier(rank_.world(), steps.size(), true);
    grid_.read_all();
  }

 private:
  bool is_first() const { return me_ == rank_.number(); }

  void meet() {
    crew_.meet(clock_);
    ++clock_.epochs[me_];
  }

  static void require(bool holds, const char* what) {
    if (!holds) throw std::logic_error(what);
  }

  void release_to(VectorClock& target) {
    target.join(clock_);
    ++clock_.epochs[me_];
  }

  void access(Random& random, bool in_task = false) {
    for (int count = random.between(1, 3); count > 0; --count) {
      grid_.act(random, in_task);
      if (random.one_in(3)) rank_.pause();
    }
  }

  /// Every player goes through every step, and acts in its own. So each wait is for something earlier, and ends.
  void step(std::size_t number, Random random) {
    const int actor = random.below(plan_.players), choice = random.below(plan_.players > plan_.ranks ? 38 : 32);
    const int actors_rank = plan_.rank_of[actor];
    if (choice == 0) return barrier(rank_.world(), number, random.one_in(2));
    if (choice == 1 && random.one_in(4)) return keep_storing(number, Random(random.next() + me_));
    if (choice == 1) return random.one_in(2) ? read_together(number) : exchange(number, Random(random.next() + me_));
    if (choice < 4 && plan_.team[rank_.number()] == plan_.team[actors_rank])
      return barrier(crew_.team, number, random.one_in(2));
    if (choice == 28 && actors_rank == rank_.number()) task(Random(random.next() + me_));
    if (choice == 32 && actors_rank == rank_.number()) meet();
    if (choice >= 4 && choice < 9) ++planned_writes_[actor];
    if (actor != me_ || choice < 4) return;
    if (choice < 9) {
      access(random);
      write_variable(random);
    } else if (choice < 14) {
      read_variable(random);
    } else if (choice < 21) {
      return critical_section(random);
    } else if (choice < 23) {
      access(random);
      rank_.release();
      release_to(history_.released);
    } else if (choice < 25) {
      clock_.join(history_.released);
      rank_.acquire();
    } else if (choice < 27) {
      grid_.open_view(random);
    } else if (choice == 27) {
      grid_.close_view();
    } else if (choice > 32) {
      clock_.join(crew_.passed_on);
      access(random);
      release_to(crew_.passed_on);
    }
    random.one_in(6) ? grid_.read_all() : access(random);
  }

  /// The other threads wait for the first, or go on with their own steps.
  void barrier(const Group& group, std::size_t number, bool all_threads, int round = 0) {
    if (all_threads) meet();
    if (is_first()) {
      if (number % 2 == 0) grid_.close_view();
      release_to(history_.barriers[{number, round}]);
      group.barrier();
      clock_.join(history_.barriers[{number, round}]);
    }
    if (all_threads) meet();
  }

  /// As a stencil does, with other accesses in between.
  void exchange(std::size_t number, Random random) {
    for (int round = 0; round < 6; ++round) {
      barrier(rank_.world(), number, round % 3 == 0, round);
      if (round % 2 == 0) grid_.read_halo(random);
      if (round % 2 == 1) grid_.write_own(random);
      if (random.one_in(3)) access(random);
    }
  }

  /// A thread's later stores to a place take no call, and here another thread releases them.
  void keep_storing(std::size_t number, Random random) {
    for (int round = 0; round < 4; ++round) {
      barrier(rank_.world(), number, true, round);
      round % 2 == 0 ? grid_.put_own(random) : grid_.read_all();
    }
  }

  /// Readers must not wait for each other, wherever the token was.
  void read_together(std::size_t number) {
    barrier(rank_.world(), number, true);
    if (mutex_) mutex_->lock_shared();
    meet();
    if (is_first()) rank_.world().barrier();
    meet();
    if (mutex_) mutex_->unlock_shared();
  }

  /// Checks that the variable is linearisable, and acquires what the value says was released.
  void observe(std::uint64_t value, const std::array<std::uint64_t, most_players>& floor) {
    for (int player = 0; player < plan_.players; ++player) {
      const std::uint64_t count = value >> 10 * player & 1023;
      require(count >= floor[player], "the variable went back to an older value");
      require(count <= history_.variable_writes[player].size(), "the variable counts a write twice");
      history_.variable_floor[player] = std::max(history_.variable_floor[player], count);
      if (count > 0) clock_.join(history_.variable_writes[player][count - 1]);
    }
  }

  void write_variable(Random& random) {
    const auto floor = history_.variable_floor;
    const std::uint64_t one = std::uint64_t{1} << 10 * me_;
    release_to(history_.variable_writes[me_].emplace_back());
    const std::uint64_t value = random.one_in(2) ? counts_.fetch_add(one) + one
                                                 : counts_.update([one](std::uint64_t& counts) { counts += one; });
    require((value >> 10 * me_ & 1023) == history_.variable_writes[me_].size(), "the variable lost a write");
    observe(value, floor);
  }

  void read_variable(Random& random) {
    const auto floor = history_.variable_floor;
    const int other = random.below(plan_.players);
    const std::uint64_t awaited = random.one_in(3) ? 0 : planned_writes_[other];
    std::uint64_t value = counts_.load();
    while ((value >> 10 * other & 1023) < awaited) value = counts_.wait(value);
    observe(value, floor);
  }

  void critical_section(Random& random) {
    if (!mutex_) return;
    const bool shared = random.one_in(4);
    if (random.one_in(5)) {
      if (!(shared ? mutex_->try_lock_shared() : mutex_->try_lock())) return;
    } else {
      shared ? mutex_->lock_shared() : mutex_->lock();
    }
    require(history_.writers == 0 && (shared || history_.readers == 0), "two threads hold the mutex");
    int& holders = shared ? history_.readers : history_.writers;
    ++holders;
    clock_.join(history_.unlocked);
    if (!shared) clock_.join(history_.unlocked_shared);
    access(random);
    --holders;
    release_to(shared ? history_.unlocked_shared : history_.unlocked);
    shared ? mutex_->unlock_shared() : mutex_->unlock();
  }

  /// The first thread runs it, and the others help.
  void task(Random random) {
    grid_.close_view();
    meet();
    std::optional<dsm::Port> port;
    sched::TaskLog log(random.below(200));
    if (is_first()) {
      port.emplace(detail::Access::core(crew_.team), dsm::ServiceId::extension);
      port->publish("a task");
      port->divert(log);
    }
    meet();
    access(random, true);
    if (random.one_in(2)) grid_.open_view(random);
    access(random, true);
    grid_.close_view();
    meet();
    if (port) {
      port->restore();
      if (log.bypassed) port->release();
      port->send(log.bytes());
      port->receive();
    }
    meet();
  }

  Rank& rank_;
  Crew& crew_;
  const int me_;
  const Plan& plan_;
  History& history_;
  VectorClock clock_;
  std::array<std::uint64_t, most_players> planned_writes_{};
  ArrayActions grid_;
  Variable<std::uint64_t> counts_;
  std::optional<Mutex> mutex_;
};

}  // namespace

std::string check_program(const RandomProgram& program, std::uint64_t schedule, Coverage& coverage) {
  const Plan plan(program.layout);
  History history(plan);
  Cluster cluster(plan.cluster, schedule);
  cluster.tamper_with([&](dsm::Peer, std::uint8_t tag, base::Buffer& body) {
    using News = dsm::message::FaceNews;
    if (tag == dsm::tag_of<News>() && base::unpacked<News>(body).kind == News::push) ++coverage.faces;
  });
  std::string failure = cluster.run([&](Rank& rank) {
    {
      Crew crew(rank, plan);
      rank.in_threads(static_cast<int>(crew.players.size()), [&](int thread) {
        Player(rank, crew, crew.players[thread], plan, history, coverage).play(program.steps);
      });
    }
    rank.release();
    rank.world().barrier();
    if (cluster.live_objects() > 0) throw std::logic_error("an object outlived its last handle");
  });
  coverage.messages += cluster.messages();
  coverage.threaded += plan.players > plan.ranks ? 1 : 0;
  return failure;
}

}  // namespace plenum::test
