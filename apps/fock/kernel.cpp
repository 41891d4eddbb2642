#include "fock/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace plenum::fock {
namespace {

double weight(std::size_t p, std::size_t q) { return static_cast<double>((p * q + 3 * (p + q)) % 7) - 2; }

/// The pair with this number among (0, 0), (1, 0), (1, 1), (2, 0) and so on.
std::pair<std::size_t, std::size_t> pair_at(std::size_t number) {
  auto first = static_cast<std::size_t>((std::sqrt(8 * static_cast<double>(number) + 1) - 1) / 2);
  if (first * (first + 1) / 2 > number) --first;
  return {first, number - first * (first + 1) / 2};
}

/// The part of one p, q and r, with s running over a row of each tile.
struct Line {
  const double *ket, *d_kl, *d_jl, *d_il;
  double d_ij, d_ik, d_jk;
};

/// Returns the sums that go to ij, ik and jk.
std::array<double, 3> contract_line(const Line& line, double factor, double* __restrict g_kl, double* __restrict g_jl,
                                    double* __restrict g_il, std::size_t length) {
  std::array<double, 3> totals{};
  for (std::size_t s = 0; s < length; ++s) {
    const double integral = factor * line.ket[s];
    totals[0] += line.d_kl[s] * integral;
    totals[1] += line.d_jl[s] * integral;
    totals[2] += line.d_il[s] * integral;
    g_kl[s] += line.d_ij * integral;
    g_jl[s] -= 0.25 * line.d_ik * integral;
    g_il[s] -= 0.25 * line.d_jk * integral;
  }
  return totals;
}

enum Place { ij, kl, ik, jl, il, jk };

}  // namespace

Quartet::Quartet(const Basis& basis) : basis_(basis), bra_(basis.tile * basis.tile), ket_(bra_) {
  density.fill({.values = bra_});
  sums = density;
}

void Quartet::choose(std::size_t task) {
  const auto [bra, ket] = pair_at(task);
  const auto [i, j] = pair_at(bra);
  const auto [k, l] = pair_at(ket);
  const std::array<std::pair<std::size_t, std::size_t>, 6> shells{{{i, j}, {k, l}, {i, k}, {j, l}, {i, l}, {j, k}}};
  for (std::size_t place = 0; place < shells.size(); ++place) {
    density[place].row = sums[place].row = shells[place].first * basis_.tile;
    density[place].column = sums[place].column = shells[place].second * basis_.tile;
  }
}

void Quartet::contract() {
  const std::size_t n = basis_.tile;
  std::size_t primitives = 1;
  double copies = sums[ij].row == sums[kl].row && sums[ij].column == sums[kl].column ? 1 : 2;
  for (const Place place : {ij, kl}) {
    const Tile& pair = sums[place];
    copies *= pair.row == pair.column ? 1 : 2;
    primitives <<= (pair.row / n * 5 + pair.column / n * 3) % (basis_.depth + 1);
    std::vector<double>& weights = place == ij ? bra_ : ket_;
    for (std::size_t p = 0; p < n; ++p) {
      for (std::size_t q = 0; q < n; ++q) weights[p * n + q] = weight(pair.row + p, pair.column + q);
    }
  }
  for (Tile& tile : sums) std::ranges::fill(tile.values, 0);

  const auto d = [&](Place place, std::size_t row) { return &density[place].values[row * n]; };
  const auto g = [&](Place place, std::size_t row) { return &sums[place].values[row * n]; };
  const double share = copies / static_cast<double>(primitives);
  for (std::size_t primitive = 0; primitive < primitives; ++primitive) {
    for (std::size_t p = 0; p < n; ++p) {
      for (std::size_t q = 0; q < n; ++q) {
        for (std::size_t r = 0; r < n; ++r) {
          const Line line{&ket_[r * n], d(kl, r), d(jl, q), d(il, p), d(ij, p)[q], d(ik, p)[r], d(jk, q)[r]};
          const auto totals = contract_line(line, share * bra_[p * n + q], g(kl, r), g(jl, q), g(il, p), n);
          g(ij, p)[q] += totals[0];
          g(ik, p)[r] -= 0.25 * totals[1];
          g(jk, q)[r] -= 0.25 * totals[2];
        }
      }
    }
  }
}

double density_at(std::size_t row, std::size_t column, std::size_t round) {
  return static_cast<double>((row * column * 3 + row + column + round) % 11) - 4;
}

std::size_t count_wrong(const Basis& basis, std::size_t round, std::size_t first_row, std::size_t count,
                        const double* rows, const double* columns) {
  const std::size_t n = basis.size();
  double charge = 0;
  for (std::size_t at = 0; at < n * n; ++at) charge += weight(at / n, at % n) * density_at(at / n, at % n, round);
  std::size_t wrong = 0;
  for (std::size_t p = first_row; p < first_row + count; ++p) {
    std::vector<double> half(n);  // a row of w D
    for (std::size_t s = 0; s < n; ++s) {
      for (std::size_t r = 0; r < n; ++r) half[s] += weight(p, r) * density_at(r, s, round);
    }
    for (std::size_t q = 0; q < n; ++q) {
      double expected = 2 * weight(p, q) * charge;
      for (std::size_t s = 0; s < n; ++s) expected -= half[s] * weight(s, q);
      wrong += (*rows++ + *columns++) / 2 != expected ? 1 : 0;
    }
  }
  return wrong;
}

}  // namespace plenum::fock
