#include "trace/races/checker.hpp"

#include <array>
#include <limits>

namespace plenum::trace {
namespace {

/// Calls visit(begin, end) for each longest run of a box, in row-major order.
template <class Visit>
void for_each_run(const ObjectInfo& array, const IndexBox& box, std::size_t d, std::uint64_t outer, Visit& visit) {
  std::uint64_t inner = 1;
  bool is_whole = true;
  for (std::size_t e = d + 1; e < box.dimensions; ++e) {
    inner *= array.shape[e];
    is_whole = is_whole && box.end[e] - box.begin[e] == array.shape[e];
  }
  outer *= array.shape[d];
  if (is_whole) return visit((outer + box.begin[d]) * inner, (outer + box.end[d]) * inner);
  for (std::uint64_t i = box.begin[d]; i < box.end[d]; ++i) for_each_run(array, box, d + 1, outer + i, visit);
}

}  // namespace

std::string_view name_of(Deed deed) {
  constexpr std::array names{"get", "gather", "read",    "accumulate", "scatter_accumulate", "atomic",
                             "put", "fill",   "scatter", "write",      "store_through_read"};
  return names.at(static_cast<std::size_t>(deed));
}

Checker::Checker(const Summary& summary, Shadow::OnRace on_race)
    : summary_(summary),
      on_race_(std::move(on_race)),
      ordering_(summary),
      shadow_(ordering_, summary.objects.size(), on_race_) {}

void Checker::add(const Event& event) {
  constexpr std::int64_t greatest_skew_ns = 100'000'000;
  if (waiting_.empty() && ordering_.is_ready(event)) return play(event);
  const RankInfo* rank = summary_.find_rank(event.rank);
  waiting_[rank != nullptr ? rank->node : 0].push_back(event);
  while (resume(event.time_ns - greatest_skew_ns)) {
  }
}

void Checker::finish() {
  while (!waiting_.empty()) {
    const auto oldest =
        std::ranges::min_element(waiting_, {}, [](const auto& node) { return node.second.front().time_ns; });
    for (const std::int64_t end_ns = oldest->second.front().time_ns + 1; resume(end_ns);) {
    }
  }
}

/// Plays the earliest row that need not wait. A sender that has not come for long is not in the trace.
bool Checker::resume(std::int64_t gives_up_before_ns) {
  auto next = waiting_.end();
  for (auto node = waiting_.begin(); node != waiting_.end(); ++node) {
    const Event& first = node->second.front();
    if (first.time_ns >= gives_up_before_ns && !ordering_.is_ready(first)) continue;
    if (next == waiting_.end() || first.time_ns < next->second.front().time_ns) next = node;
  }
  if (next == waiting_.end()) return false;
  play(next->second.front());
  next->second.pop_front();
  if (next->second.empty()) waiting_.erase(next);
  return true;
}

void Checker::play(const Event& event) {
  switch (event.kind) {
    case Kind::get: return access(event, Deed::get, true, false);
    case Kind::put: return access(event, Deed::put, true, false);
    case Kind::fill: return access(event, Deed::fill, true, false);
    case Kind::accumulate: return access(event, Deed::accumulate, true, false);
    case Kind::atomic: return access(event, Deed::atomic, false, false);
    case Kind::home_free:
      if (waiting_.empty()) shadow_.forget(event.object);
      return;
    case Kind::touch: break;
    default: return ordering_.add(event);
  }
  constexpr std::array deeds{Deed::gather,    Deed::scatter,    Deed::scatter_accumulate,
                             Deed::view_load, Deed::view_store, Deed::stray_store};
  const auto use = static_cast<std::size_t>(event.peer & ~by_any_thread);
  if (use < deeds.size())
    return access(event, deeds[use], deeds[use] == Deed::view_load, (event.peer & by_any_thread) != 0);
  unseen_loads_[event.site] += event.count;
}

void Checker::access(const Event& event, Deed deed, bool is_box, bool by_any_thread) {
  const ObjectInfo& array = summary_.objects[event.object];
  const std::uint64_t size = array.element_bytes;
  if (array.type != ObjectType::array || array.home == HomePolicy::window || size == 0 || array.shape.empty()) return;
  const std::optional<Mark> mark = ordering_.mark(event, deed, by_any_thread);
  if (!mark || event.span < size) return;
  accesses_ += event.count;
  has_view_stores_ = has_view_stores_ || deed == Deed::view_store;
  auto visit = [&](std::uint64_t begin, std::uint64_t end) {
    shadow_.add({event.object, begin, end}, *mark);
    if (deed != Deed::stray_store) return;
    Mark view = *mark;
    view.deed = Deed::view_load;
    on_race_({event.object, begin, end}, view, *mark);
  };
  std::uint64_t bytes = size;
  for (const std::uint64_t extent : array.shape) bytes *= extent;
  const bool is_run = !is_box || event.span == size || event.span == event.bytes;
  // Runs that follow each other make one.
  const bool is_joined = is_run && static_cast<std::uint64_t>(event.stride) == event.span;
  const std::uint64_t span = is_joined ? event.span * event.count : event.span;
  for (std::uint32_t i = 0; i < (is_joined || event.stride == 0 ? 1 : event.count); ++i) {
    const std::uint64_t offset = event.offset + static_cast<std::uint64_t>(std::int64_t{event.stride} * i);
    if (offset >= bytes || span > bytes - offset) return;
    if (is_run) {
      visit(offset / size, (offset + span) / size);
    } else {
      for_each_run(array, box_of(array, offset, span), 0, 0, visit);
    }
  }
}

}  // namespace plenum::trace
