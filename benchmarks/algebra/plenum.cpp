#include <plenum/algebra.hpp>

#include "algebra/contenders.hpp"

namespace plenum::bench {
namespace {

class Algebra final : public SharedTrio {
 public:
  using SharedTrio::SharedTrio;

  double perform(Call call, int a, int b, int c) override {
    switch (call) {
      case Call::add: add(0.5, arrays_[a], 0.5, arrays_[b], arrays_[c]); break;
      case Call::dot: return dot(arrays_[a], arrays_[b]);
      case Call::scale: scale(arrays_[c], -1); break;
      case Call::copy: copy(arrays_[a], arrays_[c]); break;
      case Call::transpose: transpose(arrays_[a], arrays_[c]); break;
      case Call::multiply: multiply(1, arrays_[a], arrays_[b], 0, arrays_[c]); break;
    }
    return 0;
  }
};

void time_algebra(const Request& request, const Group& world) {
  const Harness harness = harness_for(request, "Plenum", world);
  for (const Case& which : all_cases()) {
    if (!harness.wants(which.name)) continue;
    time_case(harness, which, *std::make_unique<Algebra>(world, which));
    if (which.is_small()) continue;
    const auto [who, trio] = by_hand(world, which);
    time_case(harness_for(request, who, world), which, *trio);
  }
  time_heat_with_wrap(request, world);
  time_loading_a_step(request, world);
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const auto& request) {
    return plenum::run(argc, argv,
                       [&](plenum::Runtime& runtime) { plenum::bench::time_algebra(request, runtime.world()); });
  });
}
