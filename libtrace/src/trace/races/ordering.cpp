#include "trace/races/ordering.hpp"

namespace plenum::trace {

Ordering::Ordering(const Summary& summary) : summary_(summary), slots_(summary), ranks_(slots_.size() + 1) {
  for (const Total& total : summary.totals) {
    const std::size_t slot = slots_.of(total.rank);
    if (total.kind == Kind::thread_order && slots_.threads(slot) > 1) ranks_[slot].has_thread_order = true;
  }
  for (const Total& total : summary.totals) {
    if (total.kind == Kind::thread_order_lost) ranks_[slots_.of(total.rank)].has_thread_order = false;
  }
  for (const ObjectInfo& object : summary.objects) {
    if (object.type == ObjectType::group) group_sizes_[object.id] = object.members.size();
  }
  for (std::size_t slot = slots_.servers(); slot < slots_.size(); ++slot) ranks_[slot].whole = add_strand(slot);
}

std::uint32_t Ordering::add_strand(std::size_t slot) {
  const auto number = static_cast<std::uint32_t>(strands_.size());
  strands_.push_back({slot});
  strands_.back().clock.raise(number, 1);
  return number;
}

std::uint32_t Ordering::strand_of(const Event& event) const {
  const Rank& rank = ranks_[slots_.of(event.rank)];
  return event.thread < rank.threads.size() ? rank.threads[event.thread] : rank.whole;
}

std::optional<std::uint32_t> Ordering::thread_of(const Mark& mark) const {
  const Strand& strand = strands_[mark.strand];
  if (mark.strand != ranks_[strand.slot].whole) return strand.thread;
  return slots_.threads(strand.slot) == 1 ? std::optional(0U) : std::nullopt;
}

std::vector<int> Ordering::ranks_taken_whole() const {
  std::vector<int> ranks;
  for (std::size_t slot = slots_.servers(); slot < slots_.size(); ++slot) {
    if (slots_.threads(slot) > 1 && !ranks_[slot].has_thread_order) ranks.push_back(slots_.rank(slot));
  }
  return ranks;
}

void Ordering::add(const Event& event) {
  const std::size_t slot = slots_.of(event.rank);
  if (slot < slots_.servers() || slot == slots_.size()) return;
  if (event.kind == Kind::release) release(event, ranks_[slot]);
  if (event.kind == Kind::acquire) acquire(event, ranks_[slot]);
  if (event.kind == Kind::thread_order && ranks_[slot].has_thread_order) order_threads(event, ranks_[slot]);
}

/// What any thread may have done goes with each thread's release.
void Ordering::publish(std::uint32_t strand, VectorClock& into) {
  VectorClock& clock = strands_[strand].clock;
  into.join(clock);
  clock.raise(strand, clock[strand] + 1);
  const std::uint32_t whole = ranks_[strands_[strand].slot].whole;
  if (whole == strand) return;
  VectorClock& common = strands_[whole].clock;
  into.raise(whole, common[whole]);
  common.raise(whole, common[whole] + 1);
}

/// A task's writes are all its rank's threads'. One that was lost or overtaken releases nothing itself.
void Ordering::publish_all(const Run& run, VectorClock& into) {
  for (const std::size_t slot : run.slots) {
    publish(ranks_[slot].whole, into);
    for (const auto& [number, strand] : ranks_[slot].tracked) publish(strand, into);
  }
}

void Ordering::release(const Event& event, Rank& rank) {
  const std::uint32_t strand = strand_of(event);
  const auto tell = [&](VectorClock& into) {
    into.join(rank.published);
    into.join(rank.heard);
  };
  switch (static_cast<Tie>(event.peer)) {
    case Tie::object: return publish(strand, objects_[event.offset]);
    case Tie::shared_lock: return publish(strand, sharers_[event.offset]);
    case Tie::meeting: {
      Gathering& meeting = meetings_[{event.offset, event.span}];
      ++meeting.releases;
      return publish(strand, meeting.clock);
    }
    case Tie::run: {
      Run& run = runs_[{event.offset, event.span}];
      if (run.number == 0) live_runs_[run.number = ++last_run_] = &run;
      run.slots.push_back(slots_.of(event.rank));
      rank.run = run.number;
      strands_[rank.whole].acquired_in = no_task;
      for (const auto& [number, one] : rank.tracked) strands_[one].acquired_in = no_task;
      return;
    }
    case Tie::fence: return publish(strand, rank.published);
    case Tie::atomic: return tell(atomics_[event.offset]);
    case Tie::message: return tell(messages_[event.offset].emplace_back());
    case Tie::collective: ++collectives_[event.offset].releases; return tell(collectives_[event.offset].clock);
    default: return;
  }
}

bool Ordering::is_ready(const Event& event) const {
  if (event.kind != Kind::acquire) return true;
  if (static_cast<Tie>(event.peer) == Tie::message) {
    const auto sent = messages_.find(event.offset);
    return sent != messages_.end() && sent->second.size() > event.span;
  }
  if (static_cast<Tie>(event.peer) != Tie::collective) return true;
  const auto call = collectives_.find(event.offset);
  return (call == collectives_.end() ? 0 : call->second.releases) >= event.span;
}

void Ordering::hear(const Event& event, Rank& rank) {
  if (static_cast<Tie>(event.peer) == Tie::collective) {
    Gathering& call = collectives_[event.offset];
    rank.heard.join(call.clock);
    if (++call.acquires >= event.bytes) collectives_.erase(event.offset);
  } else if (const auto sent = messages_.find(event.offset); sent != messages_.end()) {
    std::deque<VectorClock>& queue = sent->second;
    rank.heard.join(queue[std::min<std::size_t>(event.span + event.bytes, queue.size() - 1)]);
    queue.pop_front();
    if (queue.empty()) messages_.erase(sent);
  }
}

void Ordering::acquire(const Event& event, Rank& rank) {
  const auto tie = static_cast<Tie>(event.peer);
  if (tie == Tie::message || tie == Tie::collective) return hear(event, rank);
  const std::uint32_t number = strand_of(event);
  for (const std::uint64_t array : std::exchange(rank.atomics, {})) rank.heard.join(atomics_[array]);
  VectorClock news = rank.heard;
  const Key key{event.offset, event.span};
  if (tie == Tie::object || tie == Tie::shared_lock) news.join(objects_[event.offset]);
  if (const auto sharers = sharers_.find(event.offset); tie == Tie::object && sharers != sharers_.end())
    news.join(sharers->second);
  if (tie == Tie::fence) news.join(rank.published);
  if (const auto meeting = meetings_.find(key); tie == Tie::meeting && meeting != meetings_.end()) {
    news.join(meeting->second.clock);
    if (++meeting->second.acquires == meeting->second.releases) meetings_.erase(meeting);
  }
  if (const auto run = live_runs_.find(rank.run); tie == Tie::results && run != live_runs_.end())
    publish_all(*run->second, news);
  if (const auto found = runs_.find(key); tie == Tie::run && found != runs_.end()) {
    Run& run = found->second;
    if (live_runs_.erase(run.number) > 0) publish_all(run, run.end.clock);
    news.join(run.end.clock);
    rank.run = 0;
    // With `overlap`, a member may begin when the others have left.
    if (++run.end.acquires == group_sizes_[key.first]) runs_.erase(found);
  }
  for (const std::uint32_t one : {number, rank.whole}) {
    strands_[one].clock.join(news);
    strands_[one].acquired_in = event.task;
    strands_[one].acquired_at = strands_[one].clock[one];
  }
}

void Ordering::order_threads(const Event& event, Rank& rank) {
  constexpr std::size_t most_epochs = 64;
  constexpr std::uint32_t most_threads = 1U << 16;
  if (event.thread >= most_threads) return;
  if (!rank.tracked.contains(event.offset)) rank.tracked[event.offset] = add_strand(slots_.of(event.rank));
  const std::uint32_t number = rank.tracked[event.offset];
  Strand& strand = strands_[number];
  if (event.peer == no_peer) {
    if (event.thread >= rank.threads.size()) rank.threads.resize(event.thread + 1, rank.whole);
    rank.threads[event.thread] = number;
    strand.thread = event.thread;
    strand.epochs.emplace_back(strand.epoch, strand.clock);
    if (strand.epochs.size() > most_epochs) strand.epochs.pop_front();
    strand.epoch = std::max(strand.epoch, event.span);
    return strand.clock.raise(number, strand.clock[number] + 1);
  }
  const auto peer = rank.tracked.find(static_cast<std::uint64_t>(event.peer));
  if (peer == rank.tracked.end()) return;
  // An epoch that is forgotten is taken to have lasted longer, which can only hide a race.
  const Strand& other = strands_[peer->second];
  const auto ended = std::ranges::find_if(other.epochs, [&](const auto& epoch) { return epoch.first >= event.span; });
  strand.clock.join(ended != other.epochs.end() ? ended->second : other.clock);
}

std::optional<Mark> Ordering::mark(const Event& event, Deed deed, bool by_any_thread) {
  const std::size_t slot = slots_.of(event.rank);
  if (slot < slots_.servers() || slot == slots_.size()) return std::nullopt;
  Rank& rank = ranks_[slot];
  if (deed == Deed::atomic) rank.atomics.insert(summary_.objects[event.object].id);
  if (event.task != no_task && !live_runs_.contains(rank.run)) return std::nullopt;
  const std::uint32_t strand = by_any_thread ? rank.whole : strand_of(event);
  return Mark{event.task, event.task != no_task ? rank.run : 0, strand, strands_[strand].clock[strand], event.site,
              deed};
}

bool Ordering::precedes(const Mark& earlier, const Mark& latest) const {
  const Strand &before = strands_[earlier.strand], &now = strands_[latest.strand];
  const std::uint32_t whole = ranks_[now.slot].whole;
  const bool is_one_strand =
      before.slot == now.slot && (earlier.strand == latest.strand || earlier.strand == whole || latest.strand == whole);
  if (earlier.run != 0 && earlier.run == latest.run) {
    // Of two copies of a task, one commits.
    if (earlier.task == latest.task && before.slot != now.slot) return true;
    // Two tasks might as well have had different workers, so only what they themselves did orders them.
    if (earlier.task != latest.task) {
      if (earlier.is_held() || strands_[whole].acquired_in != latest.task) return false;
      if (earlier.strand == latest.strand) return earlier.tick < now.acquired_at;
    }
  }
  return is_one_strand || earlier.tick <= now.clock[earlier.strand];
}

}  // namespace plenum::trace
