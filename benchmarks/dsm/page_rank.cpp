#include "page_rank.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace plenum::bench {
namespace {

constexpr std::size_t degree = 8;
constexpr double damping = 0.85;

}  // namespace

HalfGraph::HalfGraph(int rank) : rank_(rank), sources_(half * degree) {
  std::mt19937 random(rank);
  for (std::uint32_t& source : sources_) source = random() % vertices;
}

void HalfGraph::initialise(double* own) const {
  for (std::size_t vertex = 0; vertex < half; ++vertex) own[vertex] = static_cast<double>((vertex + rank_) % 13);
}

void HalfGraph::step(std::size_t number, const double* all, double* own) const {
  for (std::size_t vertex = 0; vertex < half; ++vertex) {
    double sum = 0;
    for (const std::uint32_t source : std::span(sources_).subspan(vertex * degree, degree)) sum += all[source];
    own[vertex] = (1 - damping) * static_cast<int>((vertex + number) % 8) + damping / degree * sum;
  }
}

bool HalfGraph::verify(std::size_t steps, const double* own) const {
  const std::array halves{HalfGraph(0), HalfGraph(1)};
  std::vector<double> current(vertices), next(vertices);
  for (const std::size_t rank : {0, 1}) halves[rank].initialise(&current[rank * half]);
  for (std::size_t number = 0; number < steps; ++number, current.swap(next)) {
    for (const std::size_t rank : {0, 1}) halves[rank].step(number, current.data(), &next[rank * half]);
  }
  return std::equal(own, own + half, &current[rank_ * half]);
}

}  // namespace plenum::bench
