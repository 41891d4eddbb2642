#pragma once

// Algebra on whole arrays and on patches, in any layouts. Link Plenum::algebra.
//
// Each call is collective over the group of the array that it writes. It sees all that the members wrote before, and
// returns with its own writes visible to them. Shapes that do not fit, an output that overlaps an input, and members
// that disagree are a UsageError on every member, and then nothing is written.

#include <plenum/detail/algebra.hpp>
#include <plenum/dsm.hpp>

namespace plenum {

/// Which factors of a product are transposed first. Neither is conjugated.
struct Transposes {
  bool transpose_a = false, transpose_b = false;
};

template <detail::ArrayOrPatch A>
void fill(const A& a, const detail::ElementOf<A>& value) {
  detail::algebra::fill(detail::operand_of(a), &value);
}

template <detail::OfNumbers A>
void scale(const A& a, const detail::ElementOf<A>& alpha) {
  detail::algebra::scale(detail::operand_of(a), &alpha);
}

/// `from` may belong to any group.
template <detail::ArrayOrPatch From, detail::Like<From> To>
void copy(const From& from, const To& to) {
  detail::algebra::copy(detail::operand_of(from), detail::operand_of(to));
}

/// c = alpha a + beta b, where c may be a or b. Integers wrap around.
template <detail::OfNumbers A, detail::Like<A> B, detail::Like<A> C>
void add(const detail::ElementOf<A>& alpha, const A& a, const detail::ElementOf<A>& beta, const B& b, const C& c) {
  detail::algebra::add(&alpha, detail::operand_of(a), &beta, detail::operand_of(b), detail::operand_of(c));
}

/// The sum of the products, with a conjugated. Collective over a's group. Its bits depend on the values alone: they are
/// the same on every member, in every layout and with any number of ranks.
template <detail::OfNumbers A, detail::Like<A> B>
detail::ElementOf<A> dot(const A& a, const B& b) {
  detail::ElementOf<A> result{};
  detail::algebra::dot(detail::operand_of(a), detail::operand_of(b), &result);
  return result;
}

template <detail::Matrix From, detail::Like<From> To>
void transpose(const From& from, const To& to) {
  detail::algebra::transpose(detail::operand_of(from), detail::operand_of(to));
}

/// Replaces a square with the mean of itself and its transpose. The mean of integers is rounded toward zero.
template <detail::Matrix A>
requires detail::OfNumbers<A>
void symmetrize(const A& a) { detail::algebra::symmetrize(detail::operand_of(a)); }

/// c = alpha a b + beta c, as BLAS's gemm. An array of one dimension is a column. If beta is 0, c is not read.
template <detail::Factor A, detail::Factor B, detail::Factor C>
requires detail::SameElements<A, B> && detail::SameElements<A, C>
void multiply(const detail::ElementOf<A>& alpha, const A& a, const B& b, const detail::ElementOf<A>& beta, const C& c,
              Transposes transposes = {}) {
  detail::algebra::multiply(&alpha, detail::operand_of(a), transposes.transpose_a, detail::operand_of(b),
                            transposes.transpose_b, &beta, detail::operand_of(c));
}

/// Periodic boundaries: fills the outer `width` layers, corners too, from the opposite side of what lies within them.
template <detail::ArrayOrPatch A>
void wrap(const A& a, std::size_t width) {
  detail::algebra::wrap(detail::operand_of(a), width);
}

}  // namespace plenum
