#include "dsm/algebra/product.hpp"

#include "dsm/algebra/blas.hpp"
#include "dsm/algebra/sweep.hpp"
#include "dsm/array/numbers.hpp"

namespace plenum::dsm::algebra {
namespace {

/// The time of a block for each step in depth. An element that travels costs about as much as so many multiplications.
double cost_of(std::size_t rows, std::size_t columns) {
  constexpr double transfer = 64;
  const auto m = static_cast<double>(rows), n = static_cast<double>(columns);
  return rows == 0 || columns == 0 ? 0 : m * n + transfer * (m + n);
}

}  // namespace

/// Panels end where this member's shares do, so those within are in place. It starts with one of these, which hides the
/// first fetch, and which keeps the members from all asking one home.
std::vector<Range> Product::panels_for(const Bounds& block, Range depth) const {
  const Coordinates extents = extents_of(block);
  const std::size_t deepest =
      panel_bytes / a_.operand.type().size / std::min(std::max(extents[0], extents[1]), longest_side);
  const auto own_depth = [&](const Factor& factor, std::size_t d) {
    const Bounds share = factor.turned(factor.operand.part_in(factor.operand.array.local_box()));
    if (volume(share) == 0) return depth;
    return Range(std::clamp(share.begin[d], depth.begin, depth.end), std::clamp(share.end[d], depth.begin, depth.end));
  };
  const Range in_a = own_depth(a_, 1), in_b = own_depth(b_, 0);
  std::array edges{depth.begin, in_a.begin, in_a.end, in_b.begin, in_b.end, depth.end};
  std::ranges::sort(edges);
  std::vector<Range> panels;
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    const std::size_t length = edges[i + 1] - edges[i], count = divide_up(length, deepest);
    for (std::size_t n = 0; n < count; ++n) {
      const EvenSplit split(length, count);
      panels.emplace_back(edges[i] + split.begin(n), edges[i] + split.begin(n + 1));
    }
  }
  const auto first = std::ranges::find(panels, std::max(in_a.begin, in_b.begin), &Range::begin);
  std::rotate(panels.begin(), first, panels.end());
  return panels;
}

void Product::compute(const Bounds& block, const std::vector<Range>& panels, const void* beta,
                      const Destination& out) const {
  const detail::Type& type = a_.operand.type();
  const Range rows(block.begin[0], block.end[0]), columns(block.begin[1], block.end[1]);
  const AnyNumber one = one_of(type);
  std::array<std::optional<Input>, 2> of_a, of_b;
  const auto fetch = [&](std::size_t n) {
    of_a[n % 2].emplace(a_.operand, a_.turned(matrix_box(rows, panels[n])), rooms_, fetch_for(a_.operand));
    of_b[n % 2].emplace(b_.operand, b_.turned(matrix_box(panels[n], columns)), rooms_, fetch_for(b_.operand));
  };
  fetch(0);
  for (std::size_t n = 0; n < panels.size(); ++n) {
    const Panel a{of_a[n % 2]->values(), a_.is_transposed}, b{of_b[n % 2]->values(), b_.is_transposed};
    if (n + 1 < panels.size()) fetch(n + 1);
    multiply_panels(type, rows.size(), columns.size(), panels[n].size(), alpha_, a, b, n == 0 ? beta : one.data(), out);
  }
}

/// Shares serve unless a grid is clearly faster, as it is for a patch that few members hold, or for thin slices of
/// rows, each of which would need all of b.
Bounds block_of(const Operand& result, const Team& team) {
  const std::size_t members = team.size(), rows = result.extents[0], columns = result.extents[1];
  double on_shares = 0, on_grid = std::numeric_limits<double>::infinity();
  for (int rank = 0; rank < team.size(); ++rank) {
    const Coordinates extents = extents_of(result.part_in(result.array.box_of(rank)));
    on_shares = std::max(on_shares, cost_of(extents[0], extents[1]));
  }
  std::size_t across = 1;
  for (std::size_t count = 1; count <= members; ++count) {
    if (members % count != 0) continue;
    const double cost = cost_of(divide_up(rows, members / count), divide_up(columns, count));
    if (cost < on_grid) std::tie(on_grid, across) = std::tie(cost, count);
  }
  if (on_shares <= 1.25 * on_grid) return result.part_in(result.array.local_box());
  const EvenSplit down(rows, members / across), along(columns, across);
  const std::size_t i = team.rank() / across, j = team.rank() % across;
  return matrix_box({down.begin(i), down.begin(i + 1)}, {along.begin(j), along.begin(j + 1)});
}

}  // namespace plenum::dsm::algebra
