#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "trace/diagnose/geometry.hpp"

namespace plenum::trace {

/// Rounds of one sort, and what they cost. A round is what a rank does to a block between two synchronisations.
struct Toll {
  double rounds = 0;  // scaled up to the whole run
  Cost cost;
  std::uint64_t seen = 0;  // those that were replayed

  void add(double weight, const Cost& each) {
    rounds += weight;
    cost += each * weight;
    ++seen;
  }
};

/// How one rank used one block, and what that made it fetch from or send to another party.
struct BlockUse {
  Toll apart;                  // another party had written the block, but nothing that this round touched
  Toll turns;                  // it wrote what another party had just written
  Toll consumed;               // it read what another party had just written
  Toll alone;                  // nobody else had written the block
  Toll at_home;                // calls that the home carries out; here `rounds` counts calls
  double surplus_seconds = 0;  // for moving large parts of the block that a better layout would leave in place
  std::uint64_t writing_rounds = 0;
  Footprint usual;    // what it wrote or, failing that, read in most rounds
  Footprint targets;  // of the calls that the home carries out
};

/// By block, and then by the rank's slot.
using BlockUses = std::map<std::uint64_t, std::map<std::size_t, BlockUse>>;

/// Plays an array's accesses through a model of its homes and copies. `effort` bounds the visits to blocks.
BlockUses replay(const RunFacts& facts, const Geometry& geometry, std::span<const Excerpt> excerpts,
                 std::size_t effort);

}  // namespace plenum::trace
