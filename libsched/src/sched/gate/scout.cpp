#include "sched/gate/scout.hpp"

namespace plenum::sched {

std::vector<Machine> Scout::sift(std::vector<Machine> machines, Time now, std::vector<std::string>& notes) {
  std::erase_if(machines, [&](const Machine& machine) {
    const auto failure = failures_.find(machine.name);
    if (failure == failures_.end() || now >= failure->second.until) return false;
    notes.push_back(failure->second.reason);
    return true;
  });
  for (const std::string& note : notes) warn(note);
  return machines;
}

void Scout::note_failure(const std::string& machine, const std::string& reason, Time now) {
  // A program with many short runs does not ask a machine that has failed it for each of them.
  constexpr std::chrono::seconds rest(2);
  failures_[machine] = {now + rest, reason};
}

/// Anyone who can reach the port can cause a warning.
void Scout::warn(const std::string& text) {
  constexpr std::size_t most_warnings = 200;
  if (warned_.size() == most_warnings || !warned_.insert(text.substr(0, text.find(": it expired"))).second) return;
  warn_(text);
  if (warned_.size() == most_warnings) warn_("no more is said about late workers");
}

}  // namespace plenum::sched
