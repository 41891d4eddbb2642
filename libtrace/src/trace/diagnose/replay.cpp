#include "trace/diagnose/replay.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace plenum::trace {
namespace {

class Replay {
 public:
  Replay(const RunFacts& facts, const Geometry& geometry) : facts_(facts), geometry_(geometry) {}

  // Plays as much of the excerpt as the effort allows, and lets that stand for all of its part of the run.
  void play(const Excerpt& excerpt, std::size_t effort) {
    std::size_t played = 0;
    for (std::size_t visits = 0; played < excerpt.touches.size() && visits < effort; ++played) {
      geometry_.blocks_under(geometry_.footprint(excerpt.touches[played]), under_);
      visits += under_.size();
    }
    if (played == 0) return;
    scale_ = static_cast<double>(excerpt.rows) / static_cast<double>(played);
    for (std::size_t i = 0; i < played; ++i) play(excerpt.touches[i]);
    if (played < excerpt.rows) close_rounds();
  }

  BlockUses finish() {
    close_rounds();
    return std::move(uses_);
  }

 private:
  static constexpr std::size_t most_users = 100'000;  // pairs of a block and a rank, which bounds the memory

  struct Write {
    std::int32_t party = 0;
    std::uint32_t slot = 0;
    std::uint32_t epoch = 0;
    std::uint64_t version = 0;
    Footprint print;
  };

  struct Block {
    std::uint64_t version = 0;
    std::vector<Write> writes;  // the latest few rounds that wrote
  };

  struct Round {
    std::uint32_t epoch = 0;
    std::uint64_t since = 0;  // the block's version when the rank's previous round ended
    bool first = true;
    bool disturbed = false;
    bool rewrote = false;
    bool consumed = false;
    bool fetched = false;
    bool in_task = false;
    double weight = 0;
    double waited = 0;
    double round_trips = 0;
    double writes = 0;
    Footprint read;
    Footprint written;
  };

  struct User {
    BlockUse* use = nullptr;
    Round round;
    bool open = false;
    std::uint64_t version = 0;  // the block's, at the rank's last access
    std::uint64_t votes = 0;    // for use->usual, by Boyer and Moore's majority vote
  };

  struct Tracked {
    Block block;
    std::unordered_map<std::uint32_t, User> users;
  };

  // What an access has not yet charged to one of its blocks: it fetches them all in one round trip.
  struct Uncharged {
    double waited;
    bool round_trip = true;
  };

  void play(const Touch& touch) {
    const Footprint print = geometry_.footprint(touch);
    if (print.empty()) return;
    geometry_.blocks_under(print, under_);
    const bool at_home = touch.kind == Kind::atomic || touch.kind == Kind::accumulate || touch.kind == Kind::scatter;
    Uncharged uncharged{to_seconds(touch.duration_ns)};
    for (const auto& [number, weight] : under_) {
      auto tracked = blocks_.find(number);
      if (tracked == blocks_.end() && users_ < most_users) tracked = blocks_.try_emplace(number).first;
      if (tracked == blocks_.end() || (users_ >= most_users && !tracked->second.users.contains(touch.slot))) continue;
      User& user = tracked->second.users[touch.slot];
      if (user.use == nullptr) {
        user.use = &uses_[number][touch.slot];
        ++users_;
      }
      const bool remote = geometry_.home(number) != facts_.party(touch.slot);
      if (at_home) {
        call_home(*user.use, touch, print, remote);
        continue;
      }
      if (user.open && user.round.epoch < touch.epoch) close_round(number, touch.slot, user);
      if (!user.open)
        user.round = {.epoch = touch.epoch,
                      .since = user.version,
                      .first = user.round.first,
                      .weight = weight * scale_,
                      .read{},
                      .written{}};
      user.open = true;
      user.round.in_task = touch.task != no_task;
      compare(tracked->second.block, user.round, touch, print);
      if (remote) charge(user.round, touch, uncharged);
      if (is_write(touch.kind)) record_write(tracked->second.block, touch, print);
      user.version = tracked->second.block.version;
    }
  }

  void call_home(BlockUse& use, const Touch& touch, const Footprint& print, bool remote) const {
    // Accumulates travel in batches, so each costs only its bytes and the home's work on it.

    const double share = 1 / static_cast<double>(under_.size());
    Cost each{to_seconds(touch.duration_ns) / touch.count, 0};
    if (remote && (facts_.one_domain() || each.measured == 0)) {
      each = {0, touch.kind == Kind::atomic ? facts_.network().round_trip_seconds : facts_.network().seconds_per_write};
    }
    use.at_home.add(scale_ * share * touch.count, remote ? each : Cost{});
    use.targets.include(print);
  }

  void compare(const Block& block, Round& round, const Touch& touch, const Footprint& print) const {
    const bool reads = is_read(touch.kind) || touch.kind == Kind::update;
    if (reads) round.read.include(print);
    if (is_write(touch.kind)) round.written.include(print);
    for (const Write& write : block.writes) {
      if (write.version <= round.since || write.party == facts_.party(touch.slot)) continue;
      round.disturbed = true;
      if (write.print.overlaps(print)) (is_write(touch.kind) ? round.rewrote : round.consumed) = true;
    }
  }

  void charge(Round& round, const Touch& touch, Uncharged& uncharged) {
    const bool fetches = (is_read(touch.kind) || touch.kind == Kind::update) && round.disturbed && !round.fetched;
    if (fetches) {
      round.fetched = true;
      if (std::exchange(uncharged.round_trip, false)) round.round_trips += scale_ / round.weight;
    }
    if (is_write(touch.kind)) {
      round.writes += touch.count / static_cast<double>(under_.size()) * scale_ / round.weight;
      // All of a rank's writes leave together, at its next release.
      const auto [flushed, added] = flushed_.try_emplace(touch.slot, touch.epoch);
      if (std::exchange(flushed->second, std::max(flushed->second, touch.epoch)) < touch.epoch || added)
        round.round_trips += scale_ / round.weight;
    }
    if (fetches || is_write(touch.kind)) round.waited += std::exchange(uncharged.waited, 0) * scale_ / round.weight;
  }

  void record_write(Block& block, const Touch& touch, const Footprint& print) const {
    constexpr std::size_t remembered = 16;
    auto own = std::find_if(block.writes.begin(), block.writes.end(),
                            [&](const Write& write) { return write.slot == touch.slot && write.epoch == touch.epoch; });
    if (own == block.writes.end()) {
      own = block.writes.size() < remembered
                ? block.writes.emplace(own)
                : std::min_element(block.writes.begin(), own, [](auto& a, auto& b) { return a.version < b.version; });
      *own = {facts_.party(touch.slot), touch.slot, touch.epoch, 0, {}};
    }
    own->version = ++block.version;
    own->print.include(print);
  }

  void close_round(std::uint64_t number, std::uint32_t slot, User& user) const {
    Round& round = user.round;
    BlockUse& use = *user.use;
    user.open = false;
    // The first round's misses are cold ones, which no change of layout avoids.
    if (std::exchange(round.first, false)) return;

    // The broker decides which tasks share a block, so no shape of blocks would part them.
    if (round.in_task) round.rewrote = round.disturbed = false;
    Cost cost;
    if (geometry_.home(number) != facts_.party(slot)) {
      const Network& network = facts_.network();
      const double fetched = round.fetched ? geometry_.bytes_within(geometry_.box_of_block(number), number) : 0;
      const double moved = fetched + geometry_.bytes_within(round.written.box, number);
      const double modelled = round.round_trips * network.round_trip_seconds +
                              round.writes * network.seconds_per_write + moved / network.bytes_per_second;
      cost.measured = facts_.one_domain() ? 0 : round.waited;
      cost.modelled = std::max(modelled - cost.measured, 0.0);
      // A halo needs a round trip in any layout, so only bytes that dwarf one are the layout's fault.
      const double needed = round.fetched ? geometry_.bytes_within(round.read.box, number) : 0;
      const double surplus = (moved - needed) / network.bytes_per_second;
      if (!round.in_task && surplus > 10 * network.round_trip_seconds) use.surplus_seconds += surplus * round.weight;
    }
    Toll& toll = round.rewrote ? use.turns : round.consumed ? use.consumed : round.disturbed ? use.apart : use.alone;
    toll.add(round.weight, cost);

    if (!round.written.empty() && use.writing_rounds++ == 0) user.votes = 0;
    const Footprint& print = use.writing_rounds > 0 ? round.written : round.read;
    if (print.empty()) return;
    if (user.votes == 0) use.usual = print;
    user.votes += print.first == use.usual.first && print.last == use.usual.last ? 1 : -1;
  }

  // What follows a gap cannot be compared with what came before it.
  void close_rounds() {
    for (auto& [number, tracked] : blocks_) {
      tracked.block.writes.clear();
      for (auto& [slot, user] : tracked.users) {
        if (user.open) close_round(number, slot, user);
        user.round.first = true;
      }
    }
  }

  const RunFacts& facts_;
  const Geometry& geometry_;
  double scale_ = 1;
  std::size_t users_ = 0;
  std::vector<Geometry::Sampled> under_;
  std::unordered_map<std::uint64_t, Tracked> blocks_;
  std::unordered_map<std::uint32_t, std::uint32_t> flushed_;  // by slot, the last epoch with a remote write
  BlockUses uses_;
};

}  // namespace

BlockUses replay(const RunFacts& facts, const Geometry& geometry, std::span<const Excerpt> excerpts,
                 std::size_t effort) {
  Replay replay(facts, geometry);
  for (const Excerpt& excerpt : excerpts) replay.play(excerpt, effort / excerpts.size() + 2 * excerpt.touches.size());
  return replay.finish();
}

}  // namespace plenum::trace
