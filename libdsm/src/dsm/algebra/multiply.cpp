#include "dsm/algebra/blas.hpp"
#include "dsm/algebra/kernels.hpp"
#include "dsm/algebra/operation.hpp"
#include "dsm/algebra/product.hpp"
#include "dsm/algebra/sweep.hpp"
#include "dsm/array/numbers.hpp"

#include <fmt/format.h>

namespace plenum {
namespace dsm::algebra {
namespace {

/// Whether the caller's matrix is the transpose of the stored one. A vector is a column in every language.
bool is_flipped(const Operand& operand) { return operand.is_reversed && operand.array.dimensions == 2; }

/// The factors are as the caller sees them.
void check_product(const Operation& operation, const Factor& a, const Factor& b, const Factor& c) {
  if (c.operand.type().scalar < detail::Scalar::f32 || !is_arithmetic(c.operand.type())) {
    operation.refuse(fmt::format("{} holds {}, but this needs reals or complex numbers", c.operand.name(),
                                 describe(c.operand.type())));
  }
  for (const Operand* operand : {&a.operand, &b.operand, &c.operand}) {
    if (operand->array.dimensions > 2) operation.need_matrix(*operand);
    if (operand->array.shape[1] > largest_blas_integer)
      operation.refuse(fmt::format("{} has longer rows than BLAS takes, {}", operand->name(), largest_blas_integer));
  }
  const auto called = [](const Factor& factor) {
    return (factor.is_transposed != is_flipped(factor.operand) ? "the transpose of " : "") +
           factor.operand.description();
  };
  if (a.columns() != b.rows()) {
    operation.refuse(fmt::format("{} has {} columns, but {} has {} rows; make them equal", called(a), a.columns(),
                                 called(b), b.rows()));
  }
  if (a.rows() != c.rows() || b.columns() != c.columns()) {
    operation.refuse(fmt::format("the product of {} and {} has {} rows and {} columns, so it does not fit {}",
                                 called(a), called(b), a.rows(), b.columns(), called(c)));
  }
  operation.need_apart(a.operand, c.operand);
  operation.need_apart(b.operand, c.operand);
}

/// c = beta c + sums, on this member's parts. Without `sums` they are zero.
void finish_own(const Operand& c, const void* beta, const std::optional<Source>& sums) {
  const detail::Type& type = c.type();
  const bool reads = !is_zero(type, beta);
  Rooms rooms;
  c.for_each_own(c.all(), [&](const Bounds& part) {
    if (!reads && !sums) return c.array.put(c.in_array(part), AnyNumber().data(), 1, Action::fill, nullptr);
    cut_into_pieces(part, Sweep::piece_bytes / type.size, [&](const Bounds& piece) {
      const Output out(c, piece, rooms, reads);
      const Coordinates extents = extents_of(piece);
      if (reads) scale_box(type, extents, out.values(), beta);
      if (sums) {
        const Source from = sums->moved({}, piece.begin, type.size);
        for_each_common_run<2>(extents, {out.values().strides, from.strides}, [&](const auto& at, std::size_t length) {
          perform(type, reads ? Action::sum : Action::put, out.values().data + at[0] * type.size,
                  from.data + at[1] * type.size, length);
        });
      }
      out.commit();
    });
  });
}

void multiply_by_blocks(const void* alpha, const Factor& a, const Factor& b, const void* beta, const Operand& c,
                        const Team& team) {
  const Bounds block = block_of(c, team);
  if (volume(block) == 0) return;
  Rooms rooms;
  const Product product(alpha, a, b, rooms);
  const std::vector<Range> panels = product.panels_for(block, {0, a.columns()});
  constexpr std::size_t longest_buffered_side = 1024;
  const std::size_t side = c.is_in_place(block) ? Product::longest_side : longest_buffered_side;
  const Coordinates extents = extents_of(block);
  const std::size_t height = divide_up(extents[0], divide_up(extents[0], side)),
                    width = divide_up(extents[1], divide_up(extents[1], side));
  for (std::size_t top = block.begin[0]; top < block.end[0]; top += height) {
    for (std::size_t left = block.begin[1]; left < block.end[1]; left += width) {
      const Bounds tile = intersection(matrix_box({top, top + height}, {left, left + width}), block);
      const Output out(c, tile, rooms, !is_zero(c.type(), beta));
      product.compute(tile, panels, beta, out.values());
      out.commit();
    }
  }
}

/// Whether the result is so much smaller than the factors that it had better travel in their place.
bool is_deep(const Factor& a, const Factor& b, std::size_t members) {
  const std::size_t longer = std::max(a.rows(), b.columns());
  return members > 1 && longer <= 1024 && a.columns() >= 4 * members * longer;
}

/// Each member takes a stretch of the inner dimension.
void multiply_by_depth(const Operation& operation, const void* alpha, const Factor& a, const Factor& b,
                       const void* beta, const Operand& c) {
  Team& team = operation.team();
  std::vector<std::byte> sums;
  operation.run([&] {
    sums.resize(volume(c.all()) * c.type().size);
    const EvenSplit split(a.columns(), team.size());
    Rooms rooms;
    const Product product(alpha, a, b, rooms);
    product.compute(c.all(), product.panels_for(c.all(), {split.begin(team.rank()), split.begin(team.rank() + 1)}),
                    AnyNumber().data(), {sums.data(), strides_of(c.extents)});
  });
  team.allreduce(c.type(), sums.data(), volume(c.all()), Op::sum);
  operation.run([&] { finish_own(c, beta, Source{sums.data(), strides_of(c.extents)}); });
}

void multiply(const Operation& operation, const void* alpha, const Factor& a, const Factor& b, const void* beta,
              const Operand& c) {
  if (volume(c.all()) == 0) return;
  if (a.columns() == 0 || is_zero(c.type(), alpha)) return operation.run([&] { finish_own(c, beta, std::nullopt); });
  if (is_deep(a, b, operation.team().size())) return multiply_by_depth(operation, alpha, a, b, beta, c);
  operation.run([&] { multiply_by_blocks(alpha, a, b, beta, c, operation.team()); });
}

}  // namespace
}  // namespace dsm::algebra

void detail::algebra::multiply(const void* alpha, const Operand& given_a, bool transpose_a, const Operand& given_b,
                               bool transpose_b, const void* beta, const Operand& given_c) {
  using dsm::algebra::is_flipped;
  const dsm::algebra::Operand a(given_a), b(given_b), c(given_c);
  constexpr std::array manners{"", "a transposed", "b transposed", "both transposed"};
  const dsm::algebra::Operation operation(
      "multiply", c, {{&a, &b, &c}, {alpha, beta}, manners[(transpose_a ? 1 : 0) + (transpose_b ? 2 : 0)]});
  const dsm::algebra::Factor left{a, transpose_a != is_flipped(a)}, right{b, transpose_b != is_flipped(b)};
  dsm::algebra::check_product(operation, left, right, {c, is_flipped(c)});
  if (!is_flipped(c)) return dsm::algebra::multiply(operation, alpha, left, right, beta, c);
  dsm::algebra::multiply(operation, alpha, {b, !right.is_transposed}, {a, !left.is_transposed}, beta, c);
}

}  // namespace plenum
