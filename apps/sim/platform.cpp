#include "platform.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>

namespace plenum::sim {
namespace {

namespace s4u = simgrid::s4u;

constexpr double unit_speed = 1e9;
constexpr double ten_gigabits = 1.25e9;

/// The broker gets the first host by name, and the workers the cores of the others.
Platform load(s4u::Engine& engine, const std::string& file, std::uint64_t workers) {
  try {
    engine.load_platform(file);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("'{}' is not a SimGrid platform: {}", file, error.what()));
  }
  Platform platform;
  for (s4u::Host* host : engine.get_all_hosts()) {
    if (platform.broker == nullptr) {
      platform.broker = host;
    } else {
      platform.workers.insert(platform.workers.end(), host->get_core_count(), host);
    }
  }
  if (platform.workers.size() < workers) {
    throw UsageError(fmt::format("'{}' has {} cores beside the broker's host, too few for {} workers", file,
                                 platform.workers.size(), workers));
  }
  platform.workers.resize(workers);
  return platform;
}

Platform star(std::uint64_t workers, double latency) {
  s4u::NetZone* zone = s4u::create_star_zone("cluster");
  const auto add_host = [&](const std::string& name) {
    s4u::Host* host = zone->create_host(name, unit_speed)->seal();
    const s4u::Link* link = zone->create_split_duplex_link(name, ten_gigabits)->set_latency(latency / 2)->seal();
    zone->add_route(host->get_netpoint(), nullptr, nullptr, nullptr, {{link, s4u::LinkInRoute::Direction::UP}}, true);
    return host;
  };
  Platform platform{add_host("broker"), {}, {}};
  while (platform.workers.size() < workers)
    platform.workers.push_back(add_host(std::to_string(platform.workers.size())));
  zone->seal();
  return platform;
}

}  // namespace

Platform make_platform(s4u::Engine& engine, const Experiment& experiment) {
  const std::uint64_t workers = experiment.workers + experiment.joiners;
  Platform platform =
      experiment.platform.empty() ? star(workers, experiment.latency) : load(engine, experiment.platform, workers);
  for (const s4u::Host* host : platform.workers) platform.speeds.push_back(host->get_speed() / unit_speed);
  return platform;
}

}  // namespace plenum::sim
