#include <plenum/algebra.h>

#include "c/arguments.hpp"
#include "c/patches.hpp"

using namespace plenum::c;
namespace algebra = plenum::detail::algebra;

int plenum_algebra_fill(plenum_patch a, plenum_type type, const void* value) {
  return guarded(__func__, [&] { algebra::fill(operand_from(a, type), need(value, "value")); });
}

int plenum_algebra_scale(plenum_patch a, plenum_type type, const void* alpha) {
  return guarded(__func__, [&] { algebra::scale(operand_from(a, type), need(alpha, "alpha")); });
}

int plenum_algebra_copy(plenum_patch from, plenum_patch to) {
  return guarded(__func__, [&] { algebra::copy(operand_from(from), operand_from(to)); });
}

int plenum_algebra_add(plenum_type type, const void* alpha, plenum_patch a, const void* beta, plenum_patch b,
                       plenum_patch c) {
  return guarded(__func__, [&] {
    algebra::add(need(alpha, "alpha"), operand_from(a), need(beta, "beta"), operand_from(b), operand_from(c, type));
  });
}

int plenum_algebra_dot(plenum_patch a, plenum_patch b, plenum_type type, void* result) {
  return guarded(__func__, [&] { algebra::dot(operand_from(a, type), operand_from(b), need(result, "result")); });
}

int plenum_algebra_transpose(plenum_patch from, plenum_patch to) {
  return guarded(__func__, [&] { algebra::transpose(operand_from(from), operand_from(to)); });
}

int plenum_algebra_symmetrize(plenum_patch a) {
  return guarded(__func__, [&] { algebra::symmetrize(operand_from(a)); });
}

int plenum_algebra_multiply(plenum_type type, const void* alpha, plenum_patch a, plenum_patch b, const void* beta,
                            plenum_patch c, int form_of_a, int form_of_b) {
  const auto is_transposed = [](int form) {
    return choice_from(form, PLENUM_AS_IS, PLENUM_TRANSPOSED, "PLENUM_AS_IS or PLENUM_TRANSPOSED") != 0;
  };
  return guarded(__func__, [&] {
    algebra::multiply(need(alpha, "alpha"), operand_from(a), is_transposed(form_of_a), operand_from(b),
                      is_transposed(form_of_b), need(beta, "beta"), operand_from(c, type));
  });
}

int plenum_algebra_wrap(plenum_patch a, int64_t width) {
  return guarded(__func__, [&] { algebra::wrap(operand_from(a), static_cast<std::size_t>(width)); });
}
