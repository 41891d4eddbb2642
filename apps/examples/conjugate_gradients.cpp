// Solves A x = b by conjugate gradients, for a dense matrix that is symmetric and positive definite.
#include <cmath>
#include <iostream>
#include <plenum/algebra.hpp>

int main(int argc, char** argv) {
  return plenum::run(argc, argv, [](plenum::Runtime& runtime) {
    const plenum::Group world = runtime.world();
    const std::size_t n = 1000;
    const auto a = world.array<double, 2>("A", {n, n});
    const auto b = world.array<double>("b", n), x = world.array<double>("x", n);
    const auto r = world.array<double>("r", n), p = world.array<double>("p", n), q = world.array<double>("q", n);

    const plenum::Range rows = a.local_range();
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      for (std::size_t j = 0; j < n; ++j) a.put({i, j}, 1 / (1 + std::abs(double(i) - double(j))));
    }
    plenum::fill(b, 1.0);

    plenum::copy(b, r);  // the residual, since x starts as zeros
    plenum::copy(r, p);
    const double goal = 1e-24 * plenum::dot(b, b);
    std::size_t steps = 0;
    for (double square = plenum::dot(r, r); square > goal && steps < n; ++steps) {
      plenum::multiply(1.0, a, p, 0.0, q);  // q = A p
      const double length = square / plenum::dot(p, q);
      plenum::add(1.0, x, length, p, x);
      plenum::add(1.0, r, -length, q, r);
      const double before = square;
      square = plenum::dot(r, r);
      plenum::add(1.0, r, square / before, p, p);
    }

    plenum::copy(b, r);
    plenum::multiply(-1.0, a, x, 1.0, r);  // r = b - A x
    const double error = std::sqrt(plenum::dot(r, r) / plenum::dot(b, b));
    if (!(error < 1e-10)) throw plenum::Error("it did not converge");
    if (world.leads()) std::cout << "solved in " << steps << " steps, to a relative residual of " << error << '\n';
  });
}
