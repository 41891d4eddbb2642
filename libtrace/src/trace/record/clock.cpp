#include "trace/record/clock.hpp"

#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace plenum::trace {
namespace {

/// The kernel keeps time by the TSC only if it is steady and agrees between cores.
bool kernel_trusts_tsc() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

struct ClockPair {
  std::uint64_t ticks = 0;
  std::uint64_t ns = 0;
};

/// Both clocks at one instant: of several tries, the one that was disturbed least.
ClockPair read_both(const Calibration& counter) {
  ClockPair best;
  std::uint64_t narrowest = std::numeric_limits<std::uint64_t>::max();
  for (int attempt = 0; attempt < 32; ++attempt) {
    const std::uint64_t before = counter.ticks();
    const std::uint64_t ns = Calibration{}.ticks();
    const std::uint64_t width = counter.ticks() - before;
    if (width < narrowest) {
      narrowest = width;
      best = {before + width / 2, ns};
    }
  }
  return best;
}

}  // namespace

Calibration Calibration::measure() {
  Calibration result;
  result.uses_tsc = kernel_trusts_tsc();
  if (result.uses_tsc) {
    const ClockPair first = read_both(result);
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    const ClockPair second = read_both(result);
    const double ns_per_tick =
        static_cast<double>(second.ns - first.ns) / static_cast<double>(second.ticks - first.ticks);
    result.scale = static_cast<std::uint64_t>(ns_per_tick * 0x1p32);
  }
  result.origin = result.ticks();
  return result;
}

}  // namespace plenum::trace
