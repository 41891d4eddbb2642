// What becomes of a task in which a worker has died.
//
// One that may well have been the cause is a suspect. Suspects run when all other tasks have been handed out, and only
// while another member is idle: one that owes tasks may have died in them already, unnoticed. So they never cost the
// last member, who has to return the result.

#include "sched/broker/run.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::sched {
namespace {

std::string charge_sheet(std::uint32_t deaths, bool timed_out) {
  const std::string victims = deaths == 1 ? "its worker" : fmt::format("{} workers", deaths);
  return timed_out ? "it ran for longer than task_timeout, and cost " + victims : victims + " died while running it";
}

}  // namespace

void Run::crashed(Slot slot, const Crashed& crash) {
  const std::uint32_t deaths = ledger_.charge(crash.task, slot), attempts = spec_.settings.attempts;
  if (deaths == 0) return;
  if (deaths >= attempts) return fail(crash.task, charge_sheet(deaths, crash.timed_out), hands_[slot].worker);
  // A kill may be chance, or the kernel's answer to a task that takes all memory.
  const bool likely = crash.own_fault || crash.timed_out || deaths >= std::max(2U, attempts - 1);
  if (!likely || awaits_guests(lanes_[ledger_.segment(crash.task).lane])) return;
  ledger_.suspect(crash.task);
  suspects_[crash.task] = {hands_[slot].worker, crash.timed_out};
}

void Run::try_suspects(Time now) {
  std::erase_if(suspects_, [&](const auto& suspect) { return try_suspect(suspect.first, now); });
}

/// Returns whether the task is done.
bool Run::try_suspect(std::uint64_t task, Time now) {
  if (ledger_.done().intersects({task, task + 1})) return true;
  const Ledger::Segment& segment = ledger_.segment(task);
  if (!segment.holders.empty()) return false;

  const auto has_guest = [&] {
    return std::ranges::any_of(hands_, [&](const Hand& h) { return h.present && h.guest && h.may_run(segment.lane); });
  };
  if (members_.size() <= 1 && !has_guest()) {
    const auto [victim, timed_out] = suspects_.at(task);
    fail(task, charge_sheet(segment.deaths, timed_out) + ", and the last worker was spared", victim);
    return true;
  }

  const auto at_risk =
      std::ranges::count_if(hands_, [](const Hand& hand) { return hand.present && !hand.guest && hand.owed > 0; });
  const auto taker = std::ranges::find_if(hungry_, [&](Slot slot) {
    const Hand& hand = hands_[slot];
    return hand.owed == 0 && hand.may_run(segment.lane) && (hand.guest || std::cmp_less(at_risk + 1, members_.size()));
  });
  if (taker == hungry_.end()) return false;
  ledger_.copy({task, task + 1}, *taker);
  grant(*taker, {{task, task + 1}}, false, now);
  hungry_.erase(taker);
  return false;
}

}  // namespace plenum::sched
