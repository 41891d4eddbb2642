#include "experiment.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace plenum::sim {
namespace {

enum class Draw : std::uint64_t { radius, angle, speed, arrival, victim, death, count };

/// In (0, 1), by SplitMix64's finaliser. The standard distributions differ between libraries, and need an order.
double uniform(std::uint64_t seed, Draw draw, std::uint64_t index) {
  const auto mix = [](std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  };
  const std::uint64_t position = index * static_cast<std::uint64_t>(Draw::count) + static_cast<std::uint64_t>(draw) + 1;
  return (static_cast<double>(mix(mix(seed) + position * 0x9e3779b97f4a7c15) >> 12) + 0.5) * 0x1p-52;
}

}  // namespace

double Experiment::time_of(std::uint64_t task) const {
  if (task_spread == 0) return task_time;
  // Log-normal, with task_time as its mean.
  const double variance = std::log1p(task_spread * task_spread);
  const double normal = std::sqrt(-2 * std::log(uniform(seed, Draw::radius, task))) *
                        std::cos(2 * std::numbers::pi * uniform(seed, Draw::angle, task));
  return task_time * std::exp(std::sqrt(variance) * normal - variance / 2);
}

std::vector<Fate> draw_fates(const Experiment& experiment, const std::vector<double>& host_speeds) {
  const auto draw = [&](Draw kind, std::uint64_t worker) { return uniform(experiment.seed, kind, worker); };
  std::vector<Fate> fates(host_speeds.size());
  double capacity = 0;
  for (std::size_t i = 0; i < fates.size(); ++i) {
    fates[i].speed = host_speeds[i] * std::pow(experiment.speed_spread, draw(Draw::speed, i) - 0.5);
    capacity += fates[i].speed;
  }
  const double ideal = static_cast<double>(experiment.tasks) * experiment.task_time / capacity;
  for (std::size_t i = experiment.workers; i < fates.size(); ++i) fates[i].arrives = ideal * draw(Draw::arrival, i);

  std::vector<std::size_t> members(experiment.workers);
  std::iota(members.begin(), members.end(), 0);
  std::ranges::sort(members, {}, [&](std::size_t i) { return draw(Draw::victim, i); });
  const auto victims = static_cast<std::size_t>(std::llround(experiment.lose * static_cast<double>(members.size())));
  members.resize(std::min(victims, members.size() - 1));
  for (const std::size_t i : members) fates[i].dies = ideal * draw(Draw::death, i);
  return fates;
}

}  // namespace plenum::sim
