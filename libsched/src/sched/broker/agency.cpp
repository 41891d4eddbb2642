#include "sched/broker/agency.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace plenum::sched {

void Agency::arrived(Endpoint guest, Machine machine, Time now) {
  guests_.emplace(guest, Guest{std::move(machine), {}, now + joining_time, {}});
}

void Agency::briefed(Endpoint guest, const std::string& refusal) {
  Guest& known = guests_.at(guest);
  known.answers[std::exchange(known.learning, {}).value()] = refusal;
  known.deadline = never;
}

void Agency::accepted(Endpoint guest, Time now) {
  Time& deadline = guests_.at(guest).deadline;
  if (deadline != never) deadline = std::max(deadline, now + joining_time);
}

void Agency::connected(Endpoint guest, Time now) {
  Time& deadline = guests_.at(guest).deadline;
  if (deadline != never) deadline = now + briefing_time;
}

void Agency::available(Endpoint guest) {
  Guest& known = guests_.at(guest);
  if (known.search) std::exchange(known.search, {})->joined();
  known.deadline = never;
  known.idle = true;
}

void Agency::departed(Endpoint guest, const std::string& reason) {
  const Guest known = std::move(guests_.extract(guest).mapped());
  if (known.search) known.search->failed(known.machine.name, reason);
}

Time Agency::tick(Time now) {
  const std::set<std::uint64_t>& open = broker_.open_to_guests();
  std::erase_if(wishes_, [&](const auto& wish) { return !open.contains(wish.first); });
  for (auto& [endpoint, guest] : guests_) {
    if (guest.deadline <= now) {
      guest.deadline = never;
      recruiter_.dismiss(endpoint, "did not answer in time");
    }
    place(endpoint, guest, now);
  }
  // Provisioning may finish a run.
  for (const std::uint64_t run : std::vector(open.begin(), open.end())) provision(run, now);

  Time next = never;
  for (const auto& [endpoint, guest] : guests_) next = std::min(next, guest.deadline);
  for (const auto& [run, wish] : wishes_) {
    for (const auto& [label, until] : wish.hopes) next = std::min(next, until > now ? until : never);
  }
  return next;
}

/// One that came unasked is taken to know a job until it has said otherwise.
bool Agency::knows(const Guest& guest, const Run& run) {
  const Hiring& hiring = run.hiring();
  if (!guest.hired_for) {
    const auto answer = guest.answers.empty() ? guest.answers.end() : guest.answers.find(skill_for(hiring));
    return answer == guest.answers.end() || answer->second.empty();
  }
  const auto& [job, plugin] = *guest.hired_for;
  return hiring.plugin.path.empty() ? guest.machine.name.empty() || job == hiring.call.name : plugin == hiring.plugin;
}

/// Whether it is a worker such as the run asks for.
bool Agency::suits(const Guest& guest, const Run& run) {
  const Grow& growth = run.hiring().growth;
  return knows(guest, run) &&
         (has_label(guest.machine, growth.label) || (guest.machine.name.empty() && growth.spawned > 0));
}

/// Whether the run stands still until it, or one like it, comes.
bool Agency::is_awaited(const Guest& guest, const Run& run) {
  if (run.held()) return suits(guest, run);
  const auto has = [&](const std::string& label) { return has_label(guest.machine, label); };
  return knows(guest, run) && std::ranges::any_of(run.postponed(), has);
}

void Agency::place(Endpoint endpoint, Guest& guest, Time now) {
  const std::set<std::uint64_t>& open = broker_.open_to_guests();
  std::erase_if(guest.runs, [&](std::uint64_t run) { return !open.contains(run); });
  if (guest.runs.size() == open.size() || guest.learning) return;
  const auto oldest = [&](auto wanted) {
    return std::ranges::find_if(
        open, [&](std::uint64_t id) { return !guest.runs.contains(id) && wanted(guest, broker_.run(id)); });
  };
  auto run = oldest(is_awaited);
  // The run in which it idles may be waiting for a member who is in the other one.
  if (const auto current = broker_.idles_in(endpoint); current && run != open.end()) {
    guest.runs.erase(*current);
    return broker_.receive(endpoint, Leave{}, now);
  }
  if (!guest.idle) return;
  if (run == open.end()) run = oldest(suits);
  if (run == open.end()) return;
  if (const Hiring& hiring = broker_.run(*run).hiring();
      !guest.hired_for && !guest.answers.contains(skill_for(hiring))) {
    guest.learning = skill_for(hiring);
    guest.deadline = now + briefing_time;
    return recruiter_.brief(endpoint, hiring);
  }
  guest.idle = false;
  guest.runs.insert(*run);
  out_.send(endpoint, Invitation{broker_.run(*run).spec(), broker_.run(*run).hiring().call});
  broker_.admit(*run, endpoint, guest.machine.labels, now);
}

void Agency::provision(std::uint64_t id, Time now) {
  const Run& run = broker_.run(id);
  const Grow& growth = run.hiring().growth;
  Wish& wish = wishes_[id];
  bool is_waiting = false;
  for (const bool spawns : {true, false}) {
    const std::uint64_t wanted = spawns ? growth.spawned : growth.from_daemons;
    std::uint64_t& searched = spawns ? wish.spawned : wish.from_daemons;
    if (wanted <= searched) continue;
    const std::string label = spawns ? "" : growth.label;
    const auto present = static_cast<std::uint64_t>(std::ranges::count_if(guests_, [&](const auto& guest) {
      return guest.second.hired_for && guest.second.machine.name.empty() == spawns && suits(guest.second, run);
    }));
    is_waiting = present < wanted && !spawns && !recruiter_.is_informed(run.hiring());
    if (is_waiting) break;
    searched = wanted;
    if (present < wanted) wish.searches.push_back(search(run.hiring(), spawns, wanted - present, label));
  }
  for (const Search& search : wish.searches) send_requests(search, run.hiring(), now);
  if (is_waiting) return;

  if (run.held() && !run.has_guests() && !may_come(id, {}) && !still_hopes(id, {}, now)) {
    std::string why = fmt::format("'{}' requires a late worker, and got none", run.spec().path);
    for (const Search& search : wish.searches) why += ": " + search->shortfall();
    why += why_no_one_came(run);
    return broker_.change(id, now, [&](Run& held) { held.call_off(why, true); });
  }
  // Only the last of these can finish the run.
  for (const std::string& label : run.postponed()) retry(id, label, now);
}

Agency::Search Agency::search(const Hiring& hiring, bool spawns, std::uint64_t wanted, const std::string& label) {
  std::vector<std::string> notes;
  std::vector<Machine> machines = spawns ? std::vector<Machine>{{"", wanted}} : recruiter_.discover(hiring, notes);
  return std::make_shared<Provisioner>(wanted, label, std::move(machines), std::move(notes));
}

/// Searches again for as long as that finds someone, but without progress no more often than a task may be attempted.
void Agency::retry(std::uint64_t id, const std::string& label, Time now) {
  if (may_come(id, label)) return;
  const Run& run = broker_.run(id);
  Wish& wish = wishes_[id];
  auto& [last, tasks_done, tries] = wish.retries[label];
  if (std::exchange(tasks_done, run.tasks_done()) != run.tasks_done()) {
    tries = 0;
    wish.hopes.erase(label);
  }
  if (!last || (last->workers() > 0 && tries < run.spec().settings.attempts)) {
    if (!recruiter_.is_informed(run.hiring())) return;
    ++tries;
    last = wish.searches.emplace_back(search(run.hiring(), false, 1, label));
    send_requests(last, run.hiring(), now);
    if (!last->concluded()) return;
  }
  if (still_hopes(id, label, now)) return;
  const std::string why =
      (last->workers() > 0 ? "those that came have left again" : last->shortfall()) + why_no_one_came(run);
  broker_.change(id, now, [&](Run& stuck) { stuck.give_up(label, why); });
}

bool Agency::still_hopes(std::uint64_t run, const std::string& label, Time now) {
  return now < wishes_[run].hopes.try_emplace(label, now + hope_).first->second;
}

std::string Agency::why_no_one_came(const Run& run) const {
  if (hope_ == Time::zero()) return {};
  std::set<std::string> refusals;
  for (const auto& [endpoint, guest] : guests_) {
    if (!guest.hired_for && !knows(guest, run)) refusals.insert("; " + guest.answers.at(skill_for(run.hiring())));
  }
  return fmt::format("; no one that could run it has taken up the invitation for {:g} s{}", in_seconds(hope_),
                     fmt::join(refusals, ""));
}

void Agency::send_requests(const Search& search, const Hiring& hiring, Time now) {
  while (const Machine* machine = search->next()) {
    const Time patience = machine->name.empty() ? joining_time : answer_time;
    guests_.emplace(recruiter_.request(*machine, hiring), Guest{*machine, search, now + patience, skill_for(hiring)});
  }
}

/// Whether a guest with this label, or if it is empty one that suits the run, is on its way, or is busy elsewhere.
bool Agency::may_come(std::uint64_t run, const std::string& label) const {
  return std::ranges::any_of(guests_, [&](const auto& guest) {
    const bool fits = label.empty() ? suits(guest.second, broker_.run(run))
                                    : knows(guest.second, broker_.run(run)) && has_label(guest.second.machine, label);
    return fits && !guest.second.runs.contains(run);
  });
}

}  // namespace plenum::sched
