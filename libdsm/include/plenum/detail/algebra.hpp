#pragma once

// The type-erased calls behind <plenum/algebra.hpp>, and what its templates accept.

#include <plenum/dsm/array.hpp>
#include <plenum/dsm/patch.hpp>

#include <concepts>

namespace plenum::detail {

namespace algebra {

struct Operand {
  ArrayCore* array;
  Bounds box;
  bool is_reversed = false;  ///< the caller lists the dimensions last first and counts from 1, as Fortran does
};

// Each number has the type of the arrays' elements. The calls check all else, types and dimensions too.
void fill(const Operand& a, const void* value);
void scale(const Operand& a, const void* alpha);
void copy(const Operand& from, const Operand& to);
void add(const void* alpha, const Operand& a, const void* beta, const Operand& b, const Operand& c);
void dot(const Operand& a, const Operand& b, void* result);
void transpose(const Operand& from, const Operand& to);
void symmetrize(const Operand& a);
void multiply(const void* alpha, const Operand& a, bool transpose_a, const Operand& b, bool transpose_b,
              const void* beta, const Operand& c);
void wrap(const Operand& a, std::size_t width);

}  // namespace algebra

template <class T, std::size_t N>
algebra::Operand operand_of(const Array<T, N>& array) {
  return {Access::core(array).get(), {.end = Access::core(array)->shape}};
}
template <class T, std::size_t N>
algebra::Operand operand_of(const Patch<T, N>& patch) {
  return {Access::core(patch.array()).get(), bounds_of<N>(patch.box())};
}

template <class>
struct Contents {};
template <class T, std::size_t N>
struct Contents<Array<T, N>> {
  using Element = T;
  static constexpr std::size_t dimensions = N;
};
template <class T, std::size_t N>
struct Contents<Patch<T, N>> : Contents<Array<T, N>> {};

template <class A>
using ElementOf = typename Contents<A>::Element;

template <class A>
concept ArrayOrPatch = requires {
  typename ElementOf<A>;
};
template <class A>
concept OfNumbers = ArrayOrPatch<A> && scalar_of<ElementOf<A>>()
< Scalar::boolean;
template <class A>
concept Matrix = ArrayOrPatch<A> && Contents<A>::dimensions == 2;
template <class A>
concept Factor = OfNumbers<A> && !std::integral<ElementOf<A>> && Contents<A>::dimensions <= 2;
template <class A, class B>
concept SameElements = std::same_as<ElementOf<A>, ElementOf<B>>;
template <class A, class B>
concept Like = SameElements<A, B> && Contents<A>::dimensions == Contents<B>::dimensions;

}  // namespace plenum::detail
