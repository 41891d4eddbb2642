#include "sched/late/scout.hpp"

#include "sched/late/named_jobs.hpp"
#include "sched/late/registry.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::sched {

std::vector<Machine> Scout::discover(const std::string& registry, Time now, std::vector<std::string>& notes) {
  std::vector<Machine> machines;
  try {
    if (!can_use_daemons()) throw UsageError(why_no_daemons);
    for (Listing& listing : Registry(registry).list(notes)) {
      const auto failure = failures_.find(listing.machine.name);
      if (failure != failures_.end() && now < failure->second.until) {
        notes.push_back(failure->second.reason);
      } else {
        machines.push_back(std::move(listing.machine));
      }
    }
  } catch (const std::exception& error) {
    notes.emplace_back(error.what());
  }
  for (const std::string& note : notes) warn(note);
  return machines;
}

void Scout::note_failure(const std::string& machine, const std::string& reason, Time now) {
  // A program with many short runs does not ask a machine that has failed it for each of them.
  constexpr std::chrono::seconds rest(2);
  failures_[machine] = {now + rest, reason};
  warn(reason);
}

void Scout::warn(const std::string& text) {
  if (warned_.insert(text.substr(0, text.find(": it expired"))).second) fmt::print(stderr, "plenum: {}\n", text);
}

}  // namespace plenum::sched
