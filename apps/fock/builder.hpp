#pragma once

#include "fock/kernel.hpp"

#include <plenum/sched.hpp>

namespace plenum::fock {

/// Builds the matrix on a pool: each task gets six tiles of the density, and accumulates six of the result. Every step
/// is a run, so the answer is the same whichever workers are lost. Every call is collective.
class Builder {
 public:
  Builder(const Group& group, const Basis& basis, std::string_view pool_options = {})
      : pool(group, pool_options),
        basis_(basis),
        density_(group.array<double, 2>("density", {basis.size(), basis.size()})),
        sums_(group.array<double, 2>("fock", {basis.size(), basis.size()})),
        quartet_(basis) {}

  /// Sets the density of a round, and clears the result.
  void prepare(std::size_t round) {
    pool.for_each(basis_.size(), [&](std::size_t row) {
      std::vector<double> values(basis_.size());
      sums_.put({{row, row + 1}, all()}, values);
      for (std::size_t column = 0; column < values.size(); ++column) values[column] = density_at(row, column, round);
      density_.put({{row, row + 1}, all()}, values);
    });
  }

  void build() {
    pool.for_each(basis_.tasks(), [this](std::size_t task) {
      quartet_.choose(task);
      for (Tile& tile : quartet_.density) density_.get(box_of(tile), tile.values);
      quartet_.contract();
      for (const Tile& tile : quartet_.sums) sums_.accumulate(box_of(tile), tile.values);
    });
  }

  std::size_t count_wrong(std::size_t round) {
    const auto check_shell = [&](std::size_t shell) {
      const Range own(shell * basis_.tile, (shell + 1) * basis_.tile);
      std::vector<double> rows(own.size() * basis_.size()), columns(rows.size());
      sums_.get({own, all()}, rows);
      sums_.get({all(), own}, Strided(columns.data(), {1, basis_.size()}));
      return fock::count_wrong(basis_, round, own.begin, own.size(), rows.data(), columns.data());
    };
    return pool.reduce(basis_.shells, std::size_t{0}, check_shell, std::plus());
  }

  Pool pool;

 private:
  Range all() const { return {0, basis_.size()}; }
  Box<2> box_of(const Tile& tile) const {
    return {{tile.row, tile.row + basis_.tile}, {tile.column, tile.column + basis_.tile}};
  }

  Basis basis_;
  Array<double, 2> density_, sums_;
  Quartet quartet_;
};

}  // namespace plenum::fock
