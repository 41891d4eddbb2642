#pragma once

#include "dsm/algebra/access.hpp"
#include "dsm/rank/objects/team.hpp"

namespace plenum::dsm::algebra {

inline Bounds matrix_box(Range rows, Range columns) {
  return {{rows.begin, columns.begin}, {rows.end, columns.end, 1, 1}};
}

/// A matrix as it enters a product.
struct Factor {
  /// From a box of the factor to one of the operand, or back.
  Bounds turned(const Bounds& box) const { return is_transposed ? transposed(box) : box; }
  std::size_t rows() const { return operand.extents[is_transposed ? 1 : 0]; }
  std::size_t columns() const { return operand.extents[is_transposed ? 0 : 1]; }

  const Operand& operand;
  bool is_transposed;
};

/// A member's work on alpha a b. As in SUMMA, a block of the result stays put while panels of the factors come to it.
/// They come one-sidedly, each while BLAS works on the one before. How the sums are grouped depends on the shapes and
/// the shares, and not on the domains.
class Product {
 public:
  /// A panel of a block with this many rows and columns is still deep enough for BLAS's full speed.
  static constexpr std::size_t longest_side = 4096, panel_bytes = std::size_t{12} << 20;

  Product(const void* alpha, const Factor& a, const Factor& b, Rooms& rooms)
      : alpha_(alpha), a_(a), b_(b), rooms_(rooms) {}

  /// Cuts a stretch of the inner dimension into panels for a block, in the order in which to take them.
  std::vector<Range> panels_for(const Bounds& block, Range depth) const;
  /// out = the block's sum over these panels + beta out. There is at least one, and no side is too long.
  void compute(const Bounds& block, const std::vector<Range>& panels, const void* beta, const Destination& out) const;

 private:
  const void* alpha_;
  const Factor a_, b_;
  Rooms& rooms_;
};

/// The block of a result that this member computes, which may be empty.
Bounds block_of(const Operand& result, const Team&);

}  // namespace plenum::dsm::algebra
