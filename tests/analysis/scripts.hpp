#pragma once

// Seeded programs for the race check, and a model that says which of their elements race. The model compares every
// pair of accesses by full vector clocks.

#include <cstdint>
#include <set>
#include <vector>

namespace plenum::scripts {

inline constexpr int ranks = 4, rows = 4, columns = 6, elements = rows * columns;

struct Access {
  enum Kind {
    get,
    get_box,
    gather,
    read_view,
    accumulate,
    scatter_accumulate,
    atomic,
    put,
    put_box,
    scatter,
    write_view,
    kinds
  };
  Kind kind = get;
  int top = 0, bottom = 1, left = 0, right = 1;  // its box
  std::vector<int> touched{};                    // within that, in row-major order
};

struct Step {
  enum Kind {
    access,
    threads,       // each access by a new thread, at the same time
    tasks,         // each access by a task; all ranks
    barrier,       // all ranks
    half_barrier,  // the ranks with the parity of `rank`
    locked,        // the accesses under the mutex `object`
    locked_shared,
    store,  // to the variable `object`
    load,
    release,
    acquire,
    message,    // from `rank` to `object`
    broadcast,  // from `rank`
  };
  Kind kind = access;
  int rank = 0, object = 0;
  std::vector<Access> accesses{};
};
using Script = std::vector<Step>;

/// The steps happen in their order. There is no race for an even seed, and an odd one lacks a synchronisation that it
/// needs.
Script script_for(std::uint64_t seed);
std::set<int> racing_elements(const Script& script);

}  // namespace plenum::scripts
