#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "dsm/harness.hpp"

namespace plenum::bench {

enum class Call { add, dot, scale, copy, transpose, multiply };

/// A contender's three matrices of one shape, on two ranks.
class Trio {
 public:
  using Visit = std::function<void(std::size_t row, std::size_t column, double& element)>;

  virtual ~Trio() = default;
  /// Visits this rank's elements of one. Collective.
  virtual void for_each_own(int matrix, const Visit&) = 0;
  /// c = (a + b) / 2; the dot product of a and b, which it returns; c = -c; c = a; c = a transposed; or c = a b.
  virtual double perform(Call, int a, int b, int c) = 0;
};

struct Case {
  std::string name;
  Call call;
  std::size_t rows, columns;

  bool is_small() const { return rows <= 64; }
};

std::vector<Case> all_cases();

/// Checks the contender's answer, and times it.
void time_case(const Harness&, const Case&, Trio&);

/// For a row-major share of whole rows.
inline void visit_rows(double* values, std::size_t first, std::size_t end, std::size_t columns,
                       const Trio::Visit& visit) {
  for (std::size_t i = first; i < end; ++i) {
    for (std::size_t j = 0; j < columns; ++j) visit(i, j, *values++);
  }
}

}  // namespace plenum::bench
