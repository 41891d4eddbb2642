#include "dsm/algebra/binned_sum.hpp"
#include "dsm/algebra/kernels.hpp"
#include "dsm/algebra/operation.hpp"
#include "dsm/algebra/sweep.hpp"
#include "dsm/array/numbers.hpp"

namespace plenum {
namespace dsm::algebra {
namespace {

/// A member's part of the sum, which is the same in any order.
struct Products {
  template <std::integral T>
  void add(const T* a, const T* b, std::size_t count) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += static_cast<std::uint64_t>(a[i]) * static_cast<std::uint64_t>(b[i]);
    whole += sum;
  }

  void add(const double* a, const double* b, std::size_t count) { real.add_products(a, b, count); }

  void add(const float* a, const float* b, std::size_t count) {
    in_doubles(a, b, count,
               [this](const double* x, double* y, std::size_t length) { real.add_products(x, y, length); });
  }

  /// Each part of the result is a real sum of twice the length.
  template <class T>
  void add(const std::complex<T>* a, const std::complex<T>* b, std::size_t count) {
    in_doubles(reinterpret_cast<const T*>(a), reinterpret_cast<const T*>(b), 2 * count,
               [this](const double* x, double* y, std::size_t length) {
                 real.add_products(x, y, length);
                 for (std::size_t i = 0; i < length; i += 2) y[i] = std::exchange(y[i + 1], -y[i]);
                 imaginary.add_products(x, y, length);
               });
  }

  template <class T, class F>
  static void in_doubles(const T* a, const T* b, std::size_t count, F visit) {
    alignas(64) std::array<double, 512> x, y;
    for (std::size_t done = 0; done < count; done += x.size()) {
      const std::size_t length = std::min(x.size(), count - done);
      std::copy_n(a + done, length, x.begin());
      std::copy_n(b + done, length, y.begin());
      visit(x.data(), y.data(), length);
    }
  }

  std::uint64_t whole = 0;
  BinnedSum real, imaginary;
};

Products own_products(const Operand& a, const Operand& b) {
  Products products;
  const bool is_square = a.is(b);
  const auto work = [&](const Bounds& piece, const Sweep::Sources& sources) {
    const Source &x = sources[0], &y = sources[is_square ? 0 : 1];
    with_number(a.type(), [&]<class T>(T) {
      for_each_common_run<2>(extents_of(piece), {x.strides, y.strides}, [&](const auto& at, std::size_t length) {
        products.add(reinterpret_cast<const T*>(x.data) + at[0], reinterpret_cast<const T*>(y.data) + at[1], length);
      });
    });
  };
  Rooms rooms;
  Sweep sweep(rooms, work, fetch_for(a));
  a.for_each_own(a.all(), [&](const Bounds& part) {
    sweep.add_aligned(a, part, {{{&a, part}, {is_square ? nullptr : &b, part}}});
  });
  sweep.finish();
  return products;
}

long double total_of(const Operation& operation, detail::FunctionRef<BinnedSum()> own) {
  static_assert(sizeof(BinnedSum::Packed) <= Operation::most_value_bytes);
  BinnedSum::Packed packed;
  BinnedSum total;
  for (const Outcome::Value& value : operation.gather([&] { return Bytes(packed = own().packed()); }).values)
    total.add(number_at<BinnedSum::Packed>(value.bytes.data()));
  return total.value();
}

template <class T>
T dot_as(const Operation& operation, const Operand& a, const Operand& b) {
  Products own;
  if constexpr (std::is_integral_v<T>) {
    const auto work = [&] { return std::as_bytes(std::span(&(own = own_products(a, b)).whole, 1)); };
    std::uint64_t total = 0;
    for (const Outcome::Value& value : operation.gather(work).values)
      total += number_at<std::uint64_t>(value.bytes.data());
    return static_cast<T>(total);
  } else {
    const long double real = total_of(operation, [&] { return (own = own_products(a, b)).real; });
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real);
    } else {
      using Part = typename T::value_type;
      return {static_cast<Part>(real), static_cast<Part>(total_of(operation, [&] { return own.imaginary; }))};
    }
  }
}

}  // namespace
}  // namespace dsm::algebra

void detail::algebra::dot(const Operand& given_a, const Operand& given_b, void* result) {
  const dsm::algebra::Operand a(given_a), b(given_b);
  const dsm::algebra::Operation operation("dot", a, {{&a, &b}});
  operation.need_numbers(a);
  operation.need_same_shape(a, b);
  dsm::with_number(a.type(), [&]<class T>(T) {
    const T sum = dsm::algebra::dot_as<T>(operation, a, b);
    std::memcpy(result, &sum, sizeof sum);
  });
}

}  // namespace plenum
