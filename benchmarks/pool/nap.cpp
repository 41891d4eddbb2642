#include "nap.hpp"

#include <plenum/sched/late_workers.hpp>

#include <chrono>
#include <thread>

namespace plenum::bench {
namespace {

std::int64_t now_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

const bool registered = register_job<int>("nap", [](const JobContext&, int milliseconds) {
  return [milliseconds](std::size_t) {
    const std::int64_t begin = now_ns();
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    return Nap{begin, now_ns()};
  };
});

}  // namespace
}  // namespace plenum::bench
