// plenum-heat gets the faces around each share. This compares it with a cube that has a border, which wrap() fills.

#include <plenum/algebra.hpp>

#include "algebra/contenders.hpp"
#include "heat/solver.hpp"

namespace plenum::bench {
namespace {

class WrappedHeat {
 public:
  WrappedHeat(const Group& world, std::size_t size)
      : world_(world),
        current_(world.array<double, 3>("even", {size + 2, size + 2, size + 2})),
        next_(world.array<double, 3>("odd", current_.shape())),
        inside_(1, size + 1),
        planes_(std::max(current_.local_range().begin, inside_.begin),
                std::min(current_.local_range().end, inside_.end)),
        block_{size, {planes_.begin - 1, 0, 0}, {planes_.size(), size, size}} {
    std::vector<double> values(block_.points());
    heat::initialise(block_, values.data());
    current_.put({planes_, inside_, inside_}, values);
  }

  /// It needs no barrier but those of wrap().
  void step() {
    constexpr double rate = 0.125;
    wrap(current_, 1);
    const Range all(0, inside_.end + 1);
    const auto from = current_.read({{planes_.begin - 1, planes_.end + 1}, all, all});
    const auto to = next_.write({planes_, inside_, inside_});
    for (std::size_t i = planes_.begin; i < planes_.end; ++i) {
      for (std::size_t j = inside_.begin; j < inside_.end; ++j) {
        const double *here = &from(i, j, 0), *below = &from(i - 1, j, 0), *above = &from(i + 1, j, 0);
        const double *before = &from(i, j - 1, 0), *behind = &from(i, j + 1, 0);
        double* __restrict row = &to(i, j, 1);
        for (std::size_t k = 1, end = inside_.end; k < end; ++k)
          row[k - 1] = (1 - 6 * rate) * here[k] +
                       rate * (below[k] + above[k] + before[k] + behind[k] + here[k - 1] + here[k + 1]);
      }
    }
    std::swap(current_, next_);
  }

  bool verify(std::size_t steps) const {
    std::vector<double> values(block_.points());
    current_.get({planes_, inside_, inside_}, values);
    return heat::error_after(steps, block_, values.data()) < heat::tolerance;
  }

 private:
  Group world_;
  Array<double, 3> current_, next_;
  Range inside_, planes_;
  heat::Block block_;
};

template <class Solver>
void time_heat_steps(const Harness& harness, const std::string& name, Solver solver) {
  std::size_t steps = 0;
  harness.time_loop(name, [&](std::size_t count) {
    for (steps += count; count > 0; --count) solver.step();
  });
  harness.check(name, solver.verify(steps));
}

}  // namespace

void time_heat_with_wrap(const Request& request, const Group& world) {
  const std::string name = "heat 96³, a step";
  const Harness harness = harness_for(request, "Plenum", world);
  if (!harness.wants(name)) return;
  time_heat_steps(harness, name, heat::Solver(world, 96, {}));
  time_heat_steps(harness_for(request, "with wrap", world), name, WrappedHeat(world, 96));
}

}  // namespace plenum::bench
