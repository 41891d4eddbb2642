#include "algebra/cases.hpp"

#include <array>
#include <utility>

namespace plenum::bench {
namespace {

/// Whole numbers, so that every order of summing gives the same.
double start_of(int matrix, std::size_t i, std::size_t j) {
  return static_cast<double>((3 * i + j * (matrix + 1)) % 8) - 3;
}

bool is_right(const Case& which, Trio& trio, double result) {
  if (which.call == Call::dot) {
    for (std::size_t n = 0; n < which.rows * which.columns; ++n)
      result -= start_of(0, n / which.columns, n % which.columns) * start_of(1, n / which.columns, n % which.columns);
    return result == 0;
  }
  std::array<std::array<double, 8>, 8> products{};  // which repeat as the factors do
  for (std::size_t n = 0; n < 64 * which.columns; ++n)
    products[n % 8][n / 8 % 8] += start_of(0, n % 8, n / 64) * start_of(1, n / 64, n / 8 % 8);
  bool right = true;
  trio.for_each_own(2, [&](std::size_t i, std::size_t j, double& element) {
    const std::array expected{(start_of(0, i, j) + start_of(1, i, j)) / 2,
                              0.0,
                              -start_of(2, i, j),
                              start_of(0, i, j),
                              start_of(0, j, i),
                              products[i % 8][j % 8]};
    right = right && element == expected[static_cast<std::size_t>(which.call)];
  });
  return right;
}

}  // namespace

std::vector<Case> all_cases() {
  const std::array names{"add", "dot", "scale", "copy", "transpose", "multiply"};
  std::vector<Case> cases;
  for (std::size_t number = 0; number < names.size(); ++number) {
    const auto call = static_cast<Call>(number);
    const std::string name = names[number];
    cases.push_back({name + ", 64²", call, 64, 64});
    cases.push_back(call < Call::transpose ? Case{name + ", 10⁷ elements", call, 2500, 4000}
                                           : Case{name + ", 4096²", call, 4096, 4096});
  }
  return cases;
}

void time_case(const Harness& harness, const Case& which, Trio& trio) {
  for (int matrix = 0; matrix < 3; ++matrix)
    trio.for_each_own(matrix, [&](std::size_t i, std::size_t j, double& element) { element = start_of(matrix, i, j); });
  double result = 0;
  const auto first_call = [&] { result = trio.perform(which.call, 0, 1, 2); };
  const bool takes_long = which.call == Call::multiply && !which.is_small();
  takes_long ? harness.time_each_once(which.name, 1, 1, first_call) : first_call();
  harness.check(which.name, is_right(which, trio, result));
  if (takes_long) return;

  // Each result is the next call's input, so that no cache can answer for another rank. Products of these stay the
  // same.
  for (int matrix = 0; matrix < 3 && which.call == Call::multiply; ++matrix)
    trio.for_each_own(matrix, [&](std::size_t, std::size_t, double& element) { element = 1.0 / which.columns; });
  int newest = 2;
  const auto next_call = [&] {
    const int before = std::exchange(newest, (newest + 1) % 3), other = (newest + 1) % 3;
    which.call == Call::multiply ? trio.perform(which.call, other, before, newest)
                                 : trio.perform(which.call, before, other, newest);
  };
  if (!which.is_small())
    return harness.time_each_once(which.name, which.call == Call::transpose ? 5 : 15, 1, next_call);
  harness.time_loop(which.name, [&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) next_call();
  });
}

}  // namespace plenum::bench
