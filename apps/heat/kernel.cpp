#include "heat/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace plenum::heat {
namespace {

constexpr double rate = 0.125;

/// Periods in the cube along each axis. The long waves last, and the short ones make neighbours differ.
constexpr std::array<Triple, 6> waves{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {2, 3, 1}, {7, 5, 11}}};

/// Calls visit(place, value) for each point of the exact result.
template <class F>
void for_each_exact(std::size_t steps, const Block& block, F visit) {
  std::array<std::array<std::vector<double>, 3>, waves.size()> factors;
  std::array<double, waves.size()> heights{};
  for (std::size_t wave = 0; wave < waves.size(); ++wave) {
    double shrinkage = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double angle = 2 * std::numbers::pi / static_cast<double>(block.size);
      shrinkage -= 2 * rate * (1 - std::cos(angle * static_cast<double>(waves[wave][axis])));
      for (std::size_t i = block.begin[axis]; i < block.begin[axis] + block.extents[axis]; ++i)
        factors[wave][axis].push_back(std::cos(angle * static_cast<double>(waves[wave][axis] * i % block.size) + 0.4));
    }
    heights[wave] = std::pow(shrinkage, static_cast<double>(steps));
  }
  for (std::size_t i = 0, place = 0; i < block.extents[0]; ++i) {
    for (std::size_t j = 0; j < block.extents[1]; ++j) {
      for (std::size_t k = 0; k < block.extents[2]; ++k) {
        double sum = 0;
        for (std::size_t wave = 0; wave < waves.size(); ++wave)
          sum += heights[wave] * factors[wave][0][i] * factors[wave][1][j] * factors[wave][2][k];
        visit(place++, sum);
      }
    }
  }
}

void relax_row(const double* here, const std::array<const double*, 4>& beside, double before, double after,
               double* __restrict next, std::size_t length) {
  const auto point = [&](std::size_t k, double left, double right) {
    return (1 - 6 * rate) * here[k] + rate * (beside[0][k] + beside[1][k] + beside[2][k] + beside[3][k] + left + right);
  };
  next[0] = point(0, before, length > 1 ? here[1] : after);
  for (std::size_t k = 1; k + 1 < length; ++k) next[k] = point(k, here[k - 1], here[k + 1]);
  if (length > 1) next[length - 1] = point(length - 1, here[length - 2], after);
}

}  // namespace

Halo::Halo(const Block& block) {
  for (std::size_t axis = 0; axis < 3 && block.points() > 0; ++axis) {
    if (block.extents[axis] < block.size) faces[axis].fill(std::vector<double>(block.face(axis, 0).points()));
  }
}

void initialise(const Block& block, double* values) {
  for_each_exact(0, block, [&](std::size_t place, double value) { values[place] = value; });
}

void relax(const Block& block, const double* values, const Halo& halo, double* next, std::size_t first,
           std::size_t last) {
  const std::size_t planes = block.extents[0], rows = block.extents[1], length = block.extents[2];
  const auto row = [&](std::size_t i, std::size_t j) { return values + (i * rows + j) * length; };
  // From the halo or, if the block spans the axis, from its own far side.
  const auto outside = [&](std::size_t axis, std::size_t side, std::size_t place, const double* far_side) {
    return halo.faces[axis][side].empty() ? far_side : &halo.faces[axis][side][place];
  };
  for (std::size_t i = first; i < last; ++i) {
    for (std::size_t j = 0; j < rows; ++j) {
      const std::array beside{i > 0 ? row(i - 1, j) : outside(0, 0, j * length, row(planes - 1, j)),
                              i + 1 < planes ? row(i + 1, j) : outside(0, 1, j * length, row(0, j)),
                              j > 0 ? row(i, j - 1) : outside(1, 0, i * length, row(i, rows - 1)),
                              j + 1 < rows ? row(i, j + 1) : outside(1, 1, i * length, row(i, 0))};
      const double* here = row(i, j);
      relax_row(here, beside, *outside(2, 0, i * rows + j, here + length - 1), *outside(2, 1, i * rows + j, here),
                next + (here - values), length);
    }
  }
}

double error_after(std::size_t steps, const Block& block, const double* values) {
  double greatest = 0;
  for_each_exact(steps, block, [&](std::size_t place, double value) {
    const double error = std::abs(values[place] - value);
    greatest = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(greatest, error);
  });
  return greatest;
}

}  // namespace plenum::heat
