#pragma once

#include <array>
#include <cstddef>
#include <vector>

/// The two-electron part of a Fock matrix, 2J - K, from a density matrix. The integrals are made up, (pq|rs) = w(p, q)
/// w(r, s), and all numbers are small integers over powers of two. So sums are exact in any order, and the result can
/// be checked without the integrals.
namespace plenum::fock {

struct Basis {
  /// A task takes four shells, up to the symmetries of the integrals.
  std::size_t tasks() const { return pairs() * (pairs() + 1) / 2; }
  std::size_t pairs() const { return shells * (shells + 1) / 2; }
  std::size_t size() const { return shells * tile; }

  std::size_t shells;
  std::size_t tile;       ///< the functions in a shell
  std::size_t depth = 0;  ///< a pair of shells has up to 2^depth primitives, which makes the tasks uneven
};

/// A square of a matrix, by its first row and column.
struct Tile {
  std::size_t row = 0, column = 0;
  std::vector<double> values;
};

/// One task at a time, with room for its tiles.
class Quartet {
 public:
  explicit Quartet(const Basis&);

  /// Sets the places of the tiles.
  void choose(std::size_t task);
  /// Computes what the task adds to the matrix, once the tiles of the density have been read.
  void contract();

  std::array<Tile, 6> density, sums;

 private:
  Basis basis_;
  std::vector<double> bra_, ket_;
};

/// The density in one round of the iteration.
double density_at(std::size_t row, std::size_t column, std::size_t round);

/// The elements of some rows that are wrong. The matrix is the mean of all the tasks' `sums` and their transpose, so
/// `columns` has those columns of the sums, each as a row.
std::size_t count_wrong(const Basis&, std::size_t round, std::size_t first_row, std::size_t count, const double* rows,
                        const double* columns);

}  // namespace plenum::fock
