#include "dsm/algebra/blas.hpp"

#include "dsm/array/numbers.hpp"

// Every BLAS has the Fortran interface, and not every one has CBLAS. The last arguments are the texts' lengths.
extern "C" {
using BlasGemm = void(const char* transpose_a, const char* transpose_b, const int* m, const int* n, const int* k,
                      const void* alpha, const void* a, const int* lda, const void* b, const int* ldb, const void* beta,
                      void* c, const int* ldc, std::size_t, std::size_t);
using BlasGemv = void(const char* transpose, const int* m, const int* n, const void* alpha, const void* a,
                      const int* lda, const void* x, const int* incx, const void* beta, void* y, const int* incy,
                      std::size_t);
BlasGemm sgemm_, dgemm_, cgemm_, zgemm_;
BlasGemv sgemv_, dgemv_, cgemv_, zgemv_;
}

namespace plenum::dsm::algebra {

/// BLAS is column-major, so it sees each matrix transposed, and is asked for the transpose of the product.
void multiply_panels(const detail::Type& type, std::size_t rows, std::size_t columns, std::size_t depth,
                     const void* alpha, const Panel& a, const Panel& b, const void* beta, const Destination& c) {
  const int kind = static_cast<int>(type.scalar) - static_cast<int>(detail::Scalar::f32);
  const auto m = static_cast<int>(rows), n = static_cast<int>(columns), k = static_cast<int>(depth);
  const auto lda = static_cast<int>(a.values.strides[0]), ldb = static_cast<int>(b.values.strides[0]),
             ldc = static_cast<int>(c.strides[0]);
  if (columns > 1) {
    std::array{sgemm_, dgemm_, cgemm_, zgemm_}.at(kind)(b.is_transposed ? "T" : "N", a.is_transposed ? "T" : "N", &n,
                                                        &m, &k, alpha, b.values.data, &ldb, a.values.data, &lda, beta,
                                                        c.data, &ldc, 1, 1);
    return;
  }
  // Some gemv multiply by a beta of 0, which keeps a NaN.
  if (is_zero(type, beta)) {
    for (std::size_t i = 0; i < rows; ++i) std::memset(c.data + i * c.strides[0] * type.size, 0, type.size);
  }
  const int step = b.is_transposed ? 1 : ldb;
  std::array{sgemv_, dgemv_, cgemv_, zgemv_}.at(kind)(a.is_transposed ? "N" : "T", a.is_transposed ? &m : &k,
                                                      a.is_transposed ? &k : &m, alpha, a.values.data, &lda,
                                                      b.values.data, &step, beta, c.data, &ldc, 1);
}

}  // namespace plenum::dsm::algebra
