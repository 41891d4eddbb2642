#include "jacobi/stencil.hpp"

#include <algorithm>
#include <vector>

namespace plenum::jacobi {

void initialise(Rows<double> rows, std::size_t begin, std::size_t end, std::size_t size) {
  for (std::size_t i = begin; i < end; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      rows[i][j] = static_cast<double>((i * i + 3 * i * j + 7 * j + 1) % 101) / 100;
  }
}

void relax_row(const double* above, const double* here, const double* below, double* __restrict next,
               std::size_t size) {
  next[0] = here[0];
  for (std::size_t j = 1; j < size - 1; ++j) next[j] = 0.25 * (above[j] + below[j] + here[j - 1] + here[j + 1]);
  next[size - 1] = here[size - 1];
}

void relax(Rows<const double> from, Rows<double> to, std::size_t begin, std::size_t end, std::size_t size) {
  for (std::size_t i = begin; i < end; ++i) {
    if (i == 0 || i == size - 1) {
      std::copy_n(from[i], size, to[i]);
    } else {
      relax_row(from[i - 1], from[i], from[i + 1], to[i], size);
    }
  }
}

// A value travels one row in an iteration, so rows further away than that need no sweep. The band keeps its height at
// the grid's edges, so that all ranks take equally long.
bool matches_serial_sweep(Rows<const double> rows, std::size_t begin, std::size_t end, std::size_t size,
                          std::size_t iterations) {
  if (begin == end) return true;
  const std::size_t reach = std::min(iterations, size);
  const std::size_t height = std::min(size, end - begin + 2 * reach);
  const std::size_t top = std::min(begin - std::min(begin, reach), size - height);

  std::vector<double> current(height * size);
  initialise({current.data(), top, size}, top, top + height, size);
  std::vector<double> next = current;
  for (std::size_t step = 0; step < iterations; ++step) {
    relax({current.data(), top, size}, {next.data(), top, size}, top + 1, top + height - 1, size);
    current.swap(next);
  }

  const Rows<const double> expected{current.data(), top, size};
  for (std::size_t i = begin; i < end; ++i) {
    if (!std::equal(rows[i], rows[i] + size, expected[i])) return false;
  }
  return true;
}

}  // namespace plenum::jacobi
