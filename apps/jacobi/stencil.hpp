#pragma once

#include <cstddef>

/// Jacobi's iteration on a square grid of `size` by `size` points, whose outermost ones never change.
namespace plenum::jacobi {

/// Consecutive rows of the grid, in memory.
template <class T>
struct Rows {
  T* operator[](std::size_t row) const { return data + (row - first) * stride; }

  T* data;
  std::size_t first;
  std::size_t stride;
};

/// Sets the rows from `begin` to `end` to a start that is rough everywhere, so that any stale value shows in the
/// result.
void initialise(Rows<double> rows, std::size_t begin, std::size_t end, std::size_t size);

/// Computes the next values of one row that has a row on either side.
void relax_row(const double* above, const double* here, const double* below, double* next, std::size_t size);

/// Computes the next values of the rows from `begin` to `end`. `from` also holds the rows beside them, if there are
/// any.
void relax(Rows<const double> from, Rows<double> to, std::size_t begin, std::size_t end, std::size_t size);

/// Whether the rows have the very bits that a serial sweep, in private memory, gives after `iterations`.
bool matches_serial_sweep(Rows<const double> rows, std::size_t begin, std::size_t end, std::size_t size,
                          std::size_t iterations);

}  // namespace plenum::jacobi
