#include "scripts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace plenum::scripts {
namespace {

using Clock = std::map<int, int>;

void join(Clock& into, const Clock& from) {
  for (const auto& [actor, time] : from) into[actor] = std::max(into[actor], time);
}

int class_of(Access::Kind kind) { return kind <= Access::read_view ? 0 : kind <= Access::atomic ? 1 : 2; }

class Model {
 public:
  void play(const Step& step) {
    Clock& own = clocks_[step.rank];
    switch (step.kind) {
      case Step::access: return perform(own, step.rank, step.accesses);
      case Step::threads: return fork(own, step.accesses);
      case Step::tasks:
        meet(1, 0);
        fork(own, step.accesses);
        return meet(1, 0);
      case Step::barrier: return meet(1, 0);
      case Step::half_barrier: return meet(2, step.rank % 2);
      case Step::locked:
      case Step::locked_shared:
        acquire(step.rank, mutexes_[step.object]);
        if (step.kind == Step::locked) acquire(step.rank, sharers_[step.object]);
        perform(own, step.rank, step.accesses);
        return join((step.kind == Step::locked ? mutexes_ : sharers_)[step.object], own);
      case Step::store: return join(variables_[step.object], own);
      case Step::load: return acquire(step.rank, variables_[step.object]);
      case Step::release: return join(told_[step.rank], own);
      case Step::acquire: return acquire(step.rank, {});
      case Step::message: return join(told_[step.object], Clock(told_[step.rank]));
      case Step::broadcast:
        for (Clock& told : told_) join(told, Clock(told_[step.rank]));
    }
  }

  std::set<int> racing;

 private:
  struct Done {
    int actor, time, element, effect;
  };

  void acquire(int rank, const Clock& from) {
    join(clocks_[rank], from);
    join(clocks_[rank], told_[rank]);
  }

  void meet(int every, int first) {
    Clock all;
    for (int rank = first; rank < ranks; rank += every) join(all, clocks_[rank]);
    for (int rank = first; rank < ranks; rank += every) acquire(rank, all);
  }

  void fork(Clock& parent, const std::vector<Access>& accesses) {
    const Clock start = parent;
    for (const Access& access : accesses) {
      Clock child = start;
      perform(child, ++actors_, {access});
      join(parent, child);
    }
  }

  void perform(Clock& clock, int actor, const std::vector<Access>& accesses) {
    for (const Access& access : accesses) {
      const int time = ++clock[actor], effect = class_of(access.kind);
      for (const int element : access.touched) {
        for (const Done& done : done_) {
          if (done.element == element && (done.effect != effect || effect == 2) && clock[done.actor] < done.time)
            racing.insert(element);
        }
        done_.push_back({actor, time, element, effect});
      }
    }
  }

  std::array<Clock, ranks> clocks_, told_;  // told: what MPI carries from a rank, its own releases included
  std::array<Clock, 2> mutexes_, sharers_, variables_;
  int actors_ = ranks;
  std::vector<Done> done_;
};

class Author {
 public:
  explicit Author(std::uint64_t seed) : random_(seed), uses_mpi_(seed / 2 % 2 == 0) {}

  Script write() {
    Script script;
    Model model;
    while (script.size() < 24) {
      const Script steps = draw_steps();
      Model trial = model;
      for (const Step& step : steps) trial.play(step);
      if (!trial.racing.empty()) continue;
      model = trial;
      script.insert(script.end(), steps.begin(), steps.end());
    }
    return script;
  }

  /// Of a few tries, the first that leads to a race.
  Script spoil(const Script& script) {
    Script spoilt = script;
    if (std::ranges::all_of(script, [](const Step& step) { return step.kind <= Step::tasks; })) return script;
    for (int tries = 0; tries < 8 && racing_elements(spoilt).empty();) {
      const auto step = (spoilt = script).begin() + below(static_cast<int>(script.size()));
      if (step->kind <= Step::tasks) continue;
      ++tries;
      if (step->accesses.empty()) {
        spoilt.erase(step);
      } else {
        step->kind = Step::access;
      }
    }
    return spoilt;
  }

 private:
  int below(int end) { return static_cast<int>(random_() % end); }

  Access draw_access() {
    Access access{static_cast<Access::Kind>(below(Access::kinds)), below(rows), 0, below(columns), 0};
    // Between release() and acquire(), an atomic would order ranks too.
    if (access.kind == Access::atomic && uses_mpi_) access.kind = Access::accumulate;
    const bool is_single = access.kind == Access::get || access.kind == Access::put || access.kind == Access::atomic;
    access.bottom = access.top + 1 + (is_single ? 0 : below(rows - access.top));
    access.right = access.left + 1 + (is_single ? 0 : below(columns - access.left));
    const bool is_sparse = access.kind == Access::gather || access.kind == Access::scatter ||
                           access.kind == Access::scatter_accumulate || access.kind == Access::write_view;
    for (int row = access.top; row < access.bottom; ++row) {
      for (int column = access.left; column < access.right; ++column) {
        if (!is_sparse || below(2) == 0) access.touched.push_back(row * columns + column);
      }
    }
    return access;
  }

  Script draw_steps() {
    const int rank = below(ranks), other = (rank + 1 + below(ranks - 1)) % ranks, object = below(2);
    switch (below(16)) {
      case 0: return {{below(2) == 0 ? Step::barrier : Step::half_barrier, rank}};
      case 1: return {{Step::locked, rank, object, {draw_access()}}};
      case 2: return {{below(2) == 0 ? Step::locked : Step::locked_shared, rank, object, {draw_access()}}};
      case 3: return {{Step::store, rank, object}, {Step::load, other, object}};
      case 4:
        if (!uses_mpi_) return {{Step::barrier}};
        return {{Step::release, rank},
                {below(2) == 0 ? Step::message : Step::broadcast, rank, other},
                {Step::acquire, other}};
      case 5: {
        const Step::Kind kind = below(2) == 0 ? Step::threads : Step::tasks;
        return {draw_parallel(kind, rank),
                draw_parallel(below(4) == 0 ? kind : Step::threads, below(2) == 0 ? rank : other)};
      }
      default: return {{Step::access, rank, 0, {draw_access()}}};
    }
  }

  /// Two threads' views may overlap only in some ways, so they use none.
  Step draw_parallel(Step::Kind kind, int rank) {
    Step step{kind, rank};
    while (step.accesses.size() < 2) {
      const Access access = draw_access();
      if (kind == Step::tasks || (access.kind != Access::read_view && access.kind != Access::write_view))
        step.accesses.push_back(access);
    }
    return step;
  }

  std::mt19937_64 random_;
  bool uses_mpi_;
};

/// Takes away the join or the end of a run that parts two sets of threads or tasks, if two follow each other.
bool merge_parallel_steps(Script& script) {
  const auto first = std::ranges::adjacent_find(script, [](const Step& a, const Step& b) {
    return a.kind == b.kind && (a.kind == Step::tasks || (a.kind == Step::threads && a.rank == b.rank));
  });
  if (first == script.end()) return false;
  first->accesses.insert(first->accesses.end(), first[1].accesses.begin(), first[1].accesses.end());
  script.erase(first + 1);
  return true;
}

}  // namespace

Script script_for(std::uint64_t seed) {
  Author author(seed);
  for (;;) {
    Script script = author.write();
    if (seed % 2 == 0) return script;
    if (!merge_parallel_steps(script)) script = author.spoil(script);
    if (!racing_elements(script).empty()) return script;
  }
}

std::set<int> racing_elements(const Script& script) {
  Model model;
  for (const Step& step : script) model.play(step);
  return model.racing;
}

}  // namespace plenum::scripts
