#pragma once

#include "dsm/array/boxes.hpp"

#include <limits>

namespace plenum::dsm::algebra {

/// No extent or stride that BLAS is given may be larger.
inline constexpr std::size_t largest_blas_integer = std::numeric_limits<int>::max();

/// A row-major matrix in memory, as it is stored.
struct Panel {
  Source values;
  bool is_transposed;
};

/// c = alpha a b + beta c, for reals or complex numbers. No extent is 0. If beta is, c is not read.
void multiply_panels(const detail::Type&, std::size_t rows, std::size_t columns, std::size_t depth, const void* alpha,
                     const Panel& a, const Panel& b, const void* beta, const Destination& c);

}  // namespace plenum::dsm::algebra
