#include "trace/diagnose/diagnose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "trace/diagnose/detectors.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

void add_diagnosis_notes(const RunFacts& facts, bool sampled, Diagnosis& diagnosis) {
  std::vector<std::string>& notes = diagnosis.notes;
  if (facts.summary().run.mode == Mode::summary) {
    notes.emplace_back(
        "Totals show only bad grouping, lock contention and faults on variables; the other kinds need events.");
  } else if (facts.summary().run.mode == Mode::sample) {
    notes.emplace_back("Samples name no objects, so no fault was looked for.");
  }
  if (std::any_of(diagnosis.findings.begin(), diagnosis.findings.end(),
                  [](const Finding& one) { return one.estimated && one.fault != Fault::fine_grained; })) {
    notes.push_back(
        fmt::format("{} Estimates assume a round trip of {} and {:g} GB/s.",
                    facts.one_domain() ? "The run had one domain, where sharing is nearly free, so it is costed as if "
                                         "each rank had a node of its own."
                                       : "Traffic that travels with a release cannot be timed apart from it.",
                    format_seconds(facts.network().round_trip_seconds), facts.network().bytes_per_second / 1e9));
  }
  if (sampled && !diagnosis.findings.empty()) {
    notes.push_back(fmt::format(
        "The busiest objects were replayed in {} excerpts across the run, and their counts and costs scaled up.",
        Excerpts::parts));
  }
  double without_core = 0;
  for (std::size_t slot = facts.slots().servers(); slot < facts.slots().size(); ++slot) {
    without_core = std::max(without_core, facts.seconds_without_core(slot));
  }
  if (without_core > std::max(0.02, 0.2 * facts.run_seconds())) {
    notes.push_back(
        fmt::format("A rank waited {} for a core. That does not count as imbalance or lateness, and may hide some: "
                    "give each rank a core.",
                    format_seconds(without_core)));
  }
}

}  // namespace

std::string_view name_of(Fault fault) {
  static constexpr std::array<std::string_view, 10> names{
      "ping_pong", "false_sharing", "hot_spot",   "lock_contention", "bad_grouping",
      "imbalance", "straggler",     "bad_layout", "fine_grained",    "mpi_wait"};
  return names.at(static_cast<std::size_t>(fault));
}

Diagnoser::Diagnoser(const Summary& summary, const Network& network, std::size_t room)
    : facts_(summary, network),
      excerpts_(facts_, room),
      phases_(facts_),
      pool_runs_(facts_),
      single_calls_(facts_),
      small_reads_(facts_),
      mpi_waits_(facts_),
      places_(summary),
      accountant_(facts_) {}

void Diagnoser::add(const EventTable& table) {
  facts_.add(table);
  if (facts_.slots().threaded() > 0) {
    order_.add(table, [this](const EventTable& sorted) { add_in_order(sorted); });
  } else {
    add_in_order(table);
  }
  pool_runs_.add(table);
  single_calls_.add(table);
  small_reads_.add(table);
  mpi_waits_.add(table);
  places_.add(table);
  accountant_.add(table);
}

void Diagnoser::add_in_order(const EventTable& table) {
  excerpts_.add(table);
  phases_.add(table);
}

Diagnosis Diagnoser::finish() {
  constexpr std::size_t spare_effort = 2'000'000;
  const std::vector<ObjectInfo>& objects = facts_.summary().objects;
  order_.finish([this](const EventTable& sorted) { add_in_order(sorted); });
  excerpts_.finish();
  std::size_t replayed = 1;
  for (std::uint32_t object = 0; object < objects.size(); ++object) replayed += excerpts_.of(object).empty() ? 0 : 1;

  Diagnosis diagnosis;
  std::vector<Finding>& findings = diagnosis.findings;
  for (std::uint32_t object = 0; object < objects.size(); ++object) {
    switch (objects[object].type) {
      case ObjectType::array:
        if (!examine_layout(facts_, object, excerpts_.of(object), findings))
          examine_array(facts_, object, excerpts_.of(object), spare_effort / replayed, findings);
        break;
      case ObjectType::variable: examine_variable(facts_, object, findings); break;
      case ObjectType::mutex: examine_mutex(facts_, object, excerpts_.of(object), findings); break;
      default: break;
    }
  }
  examine_groups(facts_, findings);
  phases_.report(findings);
  pool_runs_.report(findings);
  single_calls_.report(findings);
  SourceLines lines(facts_.summary());
  small_reads_.report(lines, findings);
  mpi_waits_.report(lines, findings);

  std::sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(b.cost_seconds, a.object, a.fault) < std::tie(a.cost_seconds, b.object, b.fault);
  });
  for (Finding& finding : findings) {
    finding.summary.front() = static_cast<char>(std::toupper(finding.summary.front()));
    finding.summary += '.';
    if (finding.where.empty())
      finding.where = lines.weightiest(finding.sites.empty() ? places_.users_of(finding.object) : finding.sites);
  }
  diagnosis.time = accountant_.account(findings, places_, lines);
  std::set<std::string> shown;
  for (const Finding& finding : findings) shown.insert(finding.where.begin(), finding.where.end());
  for (const TimeAccount::Share& share : diagnosis.time.shares) {
    if (share.unexplained && !share.places.empty()) shown.insert(share.places.front().where);
  }
  diagnosis.notes = lines.notes(shown);
  add_diagnosis_notes(facts_, excerpts_.shortened(), diagnosis);
  return diagnosis;
}

}  // namespace plenum::trace
