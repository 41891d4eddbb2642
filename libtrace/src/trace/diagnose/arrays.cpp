#include <fmt/format.h>

#include <set>

#include "trace/diagnose/block_advice.hpp"
#include "trace/diagnose/detectors.hpp"
#include "trace/diagnose/replay.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

using Users = BlockUses::mapped_type;

// Fewer rounds than this may be chance, or a program's set-up.
constexpr std::uint64_t least_rounds = 8;

// The blocks that have one fault.
struct Tally {
  CostBySlot costs;
  double rounds = 0;
  std::vector<std::uint64_t> blocks;
  std::uint64_t worst = 0;
  double worst_seconds = -1;

  template <class TollOf>
  void add(std::uint64_t block, const Users& users, TollOf toll_of) {
    double seconds = 0;
    for (const auto& [slot, use] : users) {
      const Toll toll = toll_of(use);
      if (toll.seen == 0) continue;
      costs[slot] += toll.cost;
      rounds += toll.rounds;
      seconds += toll.cost.total();
    }
    blocks.push_back(block);
    if (seconds > worst_seconds) std::tie(worst, worst_seconds) = std::pair(block, seconds);
  }
};

Toll merged(Toll a, const Toll& b) { return {a.rounds + b.rounds, a.cost += b.cost, a.seen + b.seen}; }

Toll total_of(const Users& users, Toll BlockUse::*toll) {
  Toll all;
  for (const auto& [slot, use] : users) all = merged(all, use.*toll);
  return all;
}

class ArrayExaminer {
 public:
  ArrayExaminer(const RunFacts& facts, std::uint32_t object, const Geometry& geometry, BlockUses uses)
      : facts_(facts),
        object_(object),
        array_(facts.summary().objects[object]),
        geometry_(geometry),
        uses_(std::move(uses)) {
    for (const auto& [block, users] : uses_) all_calls_ += total_of(users, &BlockUse::at_home).rounds;
    for (const auto& [block, users] : uses_) classify(block, users);
  }

  void report(std::vector<Finding>& findings) const {
    if (Finding finding; begin(finding, Fault::false_sharing, falsely_shared_))
      findings.push_back(false_sharing(finding));
    if (Finding finding; begin(finding, Fault::ping_pong, contested_)) findings.push_back(ping_pong(finding));
    if (Finding finding; begin(finding, Fault::hot_spot, hammered_)) findings.push_back(hot_block(finding));
    double all = 0;
    for (const auto& [home, tally] : by_home_) all += seconds_of(tally);
    for (const auto& [home, tally] : by_home_) {
      const bool all_in_one = array_.home == HomePolicy::first && geometry_.blocks() > 1;
      const auto paying =
          std::count_if(tally.costs.begin(), tally.costs.end(), [](auto& own) { return own.second.total() > 0; });
      const bool crowded = paying >= 3 && geometry_.blocks() >= 4 && seconds_of(tally) >= 0.8 * all;
      if (Finding finding; (all_in_one || crowded) && begin(finding, Fault::hot_spot, tally)) {
        findings.push_back(hot_home(finding, home, seconds_of(tally) / all));
      }
    }
  }

 private:
  static double seconds_of(const Tally& tally) {
    double seconds = 0;
    for (const auto& [slot, cost] : tally.costs) seconds += cost.total();
    return seconds;
  }

  void classify(std::uint64_t block, const Users& users) {
    std::set<std::int32_t> writers;
    std::set<std::int32_t> callers;
    Footprint targets;
    bool targets_overlap = false;
    for (const auto& [slot, use] : users) {
      if (use.writing_rounds >= least_rounds / 2) writers.insert(facts_.party(slot));
      if (use.at_home.rounds < least_rounds) continue;
      callers.insert(facts_.party(slot));
      targets_overlap = targets_overlap || targets.overlaps(use.targets);
      targets.include(use.targets);
    }
    const auto calls = [](const BlockUse& use) { return use.at_home; };
    if (callers.size() > 1 && !targets_overlap) {
      falsely_shared_.add(block, users, calls);
    } else if (callers.size() > 1) {
      // Calls spread evenly over a few blocks are no hot spot.
      const double fair_share = std::min(2.0 / static_cast<double>(geometry_.blocks()), 0.9);
      if (total_of(users, &BlockUse::at_home).rounds >= std::max(0.25, fair_share) * all_calls_)
        hammered_.add(block, users, calls);
    }

    const std::uint64_t apart = total_of(users, &BlockUse::apart).seen;
    const std::uint64_t turns = total_of(users, &BlockUse::turns).seen;
    const std::uint64_t consumed = total_of(users, &BlockUse::consumed).seen;
    const auto has_surplus = [](const auto& user) { return user.second.surplus_seconds > 0; };
    if (writers.size() > 1 && turns >= least_rounds && 4 * turns >= apart + consumed) {
      contested_.add(block, users, [](const BlockUse& use) { return merged(use.turns, use.consumed); });
    } else if (apart >= least_rounds && apart >= 10 * (turns + consumed)) {
      falsely_shared_.add(block, users, [](const BlockUse& use) { return merged(use.apart, use.alone); });
    } else if (writers.size() > 1 && consumed >= least_rounds && std::any_of(users.begin(), users.end(), has_surplus)) {
      falsely_shared_.add(block, users, [](const BlockUse& use) {
        return Toll{use.consumed.rounds, {0, use.surplus_seconds}, use.consumed.seen};
      });
    } else if (consumed + total_of(users, &BlockUse::alone).seen >= least_rounds) {
      by_home_[geometry_.home(block)].add(block, users,
                                          [](const BlockUse& use) { return merged(use.consumed, use.alone); });
    }
  }

  bool begin(Finding& finding, Fault fault, const Tally& tally) const {
    finding = {.fault = fault, .object = object_};
    for (const auto& [slot, cost] : tally.costs) finding.ranks.push_back(facts_.slots().rank(slot));
    return facts_.price(finding, tally.costs);
  }

  static const Footprint& footprint_of(const BlockUse& use) {
    return use.at_home.seen > use.apart.seen + use.turns.seen ? use.targets : use.usual;
  }

  // The ranks that matter in a block: not those that only set it up or checked the result.
  std::vector<std::pair<int, const BlockUse*>> regulars(std::uint64_t block) const {
    std::vector<std::pair<int, const BlockUse*>> found;
    for (const auto& [slot, use] : uses_.at(block)) {
      const double rounds =
          use.apart.rounds + use.turns.rounds + use.consumed.rounds + use.alone.rounds + use.at_home.rounds;
      if (rounds >= 3 && !footprint_of(use).empty()) found.emplace_back(facts_.slots().rank(slot), &use);
    }
    return found;
  }

  std::string describe_block(const Tally& tally, Finding& finding, std::string_view verb) const {
    constexpr std::size_t most_listed = 4;
    std::vector<int> ranks;
    std::string parts;
    for (const auto& [rank, use] : regulars(tally.worst)) {
      ranks.push_back(rank);
      if (ranks.size() > most_listed) continue;
      parts += fmt::format("{}rank {} {} {}", parts.empty() ? "" : ", ", rank,
                           use->writing_rounds > 0 || use->at_home.seen > 0 ? "writes" : "reads",
                           format_indices(array_, footprint_of(*use).box));
    }
    finding.evidence.push_back(fmt::format("Block {} is {}. In it {}{}.", tally.worst,
                                           format_indices(array_, geometry_.box_of_block(tally.worst)), parts,
                                           ranks.size() > most_listed ? ", and so on" : ""));
    const std::size_t others = tally.blocks.size() - 1;
    if (others > 0)
      finding.evidence.push_back(
          fmt::format("At least {} more {} used like that.", others, others == 1 ? "block is" : "blocks are"));
    return fmt::format("{} {} block {} of {}", ranks_phrase(ranks.empty() ? finding.ranks : ranks), verb, tally.worst,
                       quoted_path(array_));
  }

  Finding false_sharing(Finding finding) const {
    const auto users = regulars(falsely_shared_.worst);
    const bool all_write = std::all_of(users.begin(), users.end(), [](auto& user) {
      return user.second->writing_rounds + user.second->at_home.seen > 0;
    });
    finding.summary =
        describe_block(falsely_shared_, finding, all_write ? "write different parts of" : "use different parts of");
    finding.evidence.push_back(fmt::format("{} times, a rank came back to a block that it shared without need.",
                                           format_count(std::llround(falsely_shared_.rounds))));
    BlockAdvice advice(array_, facts_.members(array_).size());
    for (const std::uint64_t block : falsely_shared_.blocks) {
      std::vector<Footprint> parts;
      for (const auto& [rank, use] : regulars(block)) parts.push_back(footprint_of(*use));
      advice.separate(std::move(parts));
    }
    advice.give(finding);
    return finding;
  }

  Finding ping_pong(Finding finding) const {
    finding.summary = describe_block(contested_, finding, "take turns to write the same elements in");
    finding.evidence.push_back(fmt::format("{} times, a rank had to take over what another had just written.",
                                           format_count(std::llround(contested_.rounds))));
    finding.advice =
        "Let one rank own these elements, or let each work on private data and combine it once with `accumulate()` or "
        "`allreduce()`.";
    return finding;
  }

  Finding hot_block(Finding finding) const {
    finding.summary = describe_block(hammered_, finding, "all send their atomics and accumulates to");
    finding.evidence.push_back(fmt::format("One home carries out {} calls, {:.0f}% of those on the array.",
                                           format_count(std::llround(hammered_.rounds)),
                                           100 * hammered_.rounds / all_calls_));
    finding.advice =
        std::string(advice_on_counters) +
        " If the ranks use many elements of the block, spread them with smaller blocks and `Home::cyclic`.";
    return finding;
  }

  Finding hot_home(Finding finding, std::int32_t home, double share) const {
    const std::string place =
        home < 0 ? fmt::format("the domain of rank {}",
                               facts_.slots().rank(std::min<std::size_t>(-1 - home, facts_.slots().size() - 1)))
                 : fmt::format("domain {}", home);
    finding.summary = fmt::format("{} all depend on {}, which is home to what they use of {}",
                                  ranks_phrase(finding.ranks), place, quoted_path(array_));
    finding.evidence.push_back(
        fmt::format("It serves {:.0f}% of the array's traffic between domains. The array has {} blocks and `Home::{}`.",
                    100 * share, format_count(geometry_.blocks()), name_of(array_.home)));
    finding.advice =
        array_.home == HomePolicy::first
            ? fmt::format(
                  "Create {} with `Home::blocked`, so that each rank's `local_range()` lives in its own domain.",
                  quoted_path(array_))
            : "Spread the busy elements over the domains with smaller blocks and `Home::cyclic`, or hand values that "
              "everyone needs round with `broadcast()`.";
    return finding;
  }

  const RunFacts& facts_;
  std::uint32_t object_;
  const ObjectInfo& array_;
  const Geometry& geometry_;
  BlockUses uses_;
  double all_calls_ = 0;
  Tally falsely_shared_;
  Tally contested_;
  Tally hammered_;
  std::map<std::int32_t, Tally> by_home_;  // traffic that is neither of those
};

}  // namespace

void examine_array(const RunFacts& facts, std::uint32_t object, std::span<const Excerpt> excerpts, std::size_t effort,
                   std::vector<Finding>& findings) {
  if (excerpts.empty()) return;
  const Geometry geometry(facts, facts.summary().objects[object]);
  if (!geometry.known()) return examine_tickets(facts, object, excerpts, findings);
  ArrayExaminer(facts, object, geometry, replay(facts, geometry, excerpts, effort)).report(findings);
}

}  // namespace plenum::trace
