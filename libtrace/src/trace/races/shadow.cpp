#include "trace/races/shadow.hpp"

namespace plenum::trace {
namespace {

constexpr std::size_t least_nodes = std::size_t{1} << 18;
constexpr unsigned shortcut_bits = 14;

}  // namespace

Shadow::Shadow(const Ordering& ordering, std::size_t objects, OnRace on_race)
    : ordering_(ordering),
      on_race_(std::move(on_race)),
      pages_(objects),
      collect_at_(least_nodes),
      shortcuts_(std::size_t{1} << shortcut_bits) {}

void Shadow::add(const Stretch& stretch, const Mark& mark) {
  if (unused_.empty() && nodes_.size() >= collect_at_) collect_garbage();
  for (std::uint64_t begin = stretch.begin, end = 0; begin < stretch.end; begin = end) {
    end = std::min(stretch.end, (begin / page_elements + 1) * page_elements);
    Page& page = pages_[stretch.object][begin / page_elements];
    if (page.empty()) page.push_back({0, 0});
    add_to_page(page, {stretch.object, begin, end}, mark);
  }
}

void Shadow::add_to_page(Page& page, const Stretch& stretch, const Mark& mark) {
  const std::uint64_t start = stretch.begin / page_elements * page_elements;
  const auto begin = static_cast<std::uint32_t>(stretch.begin - start),
             end = static_cast<std::uint32_t>(stretch.end - start);
  const auto end_of = [&](std::size_t i) {
    return i + 1 < page.size() ? page[i + 1].begin : std::uint32_t{page_elements};
  };
  const std::size_t first = std::ranges::upper_bound(page, begin, {}, &Span::begin) - page.begin() - 1;

  // The spans from `first` up to `last` give way to these.
  changed_.clear();
  const auto append = [&](std::uint32_t from, std::uint32_t history) {
    const Span* previous = !changed_.empty() ? &changed_.back() : first > 0 ? &page[first - 1] : nullptr;
    if (previous == nullptr || previous->history != history) changed_.push_back({from, history});
  };
  if (page[first].begin < begin) append(page[first].begin, page[first].history);
  std::size_t last = first;
  for (; last < page.size() && page[last].begin < end; ++last) {
    const std::uint32_t from = std::max(begin, page[last].begin), to = std::min(end, end_of(last));
    append(from, extend(page[last].history, {stretch.object, start + from, start + to}, mark));
  }
  if (end < end_of(last - 1)) {
    append(end, page[last - 1].history);
  } else if (last < page.size()) {
    append(end, page[last++].history);
  }

  const auto place = page.begin() + static_cast<std::ptrdiff_t>(first);
  const auto common = static_cast<std::ptrdiff_t>(std::min(changed_.size(), last - first));
  std::copy_n(changed_.begin(), common, place);
  const auto rest = page.erase(place + common, page.begin() + static_cast<std::ptrdiff_t>(last));
  page.insert(rest, changed_.begin() + common, changed_.end());
}

/// An access takes the place of those whose races with any later one it would have too.
std::uint32_t Shadow::extend(std::uint32_t history, const Stretch& stretch, const Mark& mark) {
  const std::uint64_t hash =
      (std::uint64_t{history} << 32 | mark.site) + (std::uint64_t{mark.strand} << 20) + mark.task;
  Shortcut& shortcut = shortcuts_[hash * 0x9e3779b97f4a7c15 >> (64 - shortcut_bits)];
  if (shortcut.from == history && shortcut.to != 0 && nodes_[shortcut.to].mark == mark) return shortcut.to;
  if (history != 0 && nodes_[history].mark == mark) return history;

  kept_.clear();
  std::uint32_t tail = history;  // after the last that goes
  std::size_t before_tail = 0;
  bool has_raced = false, has_rival = false;
  for (std::uint32_t at = history; at != 0; at = nodes_[at].next) {
    const Mark& earlier = nodes_[at].mark;
    const bool is_ordered = ordering_.precedes(earlier, mark);
    if (!is_ordered && may_race(earlier.deed, mark.deed)) {
      on_race_(stretch, earlier, mark);
      has_raced = true;
    }
    // Of a worker's like accesses, those of any two tasks show that a third has a rival.
    const bool is_alike = effect_of(earlier.deed) == effect_of(mark.deed);
    if (effect_of(mark.deed) == Effect::writes ||
        (is_alike && (is_ordered || (earlier.strand == mark.strand && std::exchange(has_rival, true))))) {
      tail = nodes_[at].next;
      before_tail = kept_.size();
    } else {
      kept_.push_back(at);
    }
  }
  while (before_tail-- > 0) tail = make_node(nodes_[kept_[before_tail]].mark, tail);
  const std::uint32_t extended = make_node(mark, tail);
  if (!has_raced) shortcut = {history, extended};
  return extended;
}

std::uint32_t Shadow::make_node(const Mark& mark, std::uint32_t next) {
  if (unused_.empty()) {
    nodes_.push_back({mark, next});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }
  const std::uint32_t number = unused_.back();
  unused_.pop_back();
  nodes_[number] = {mark, next};
  return number;
}

void Shadow::collect_garbage() {
  std::vector<bool> is_used(nodes_.size());
  std::size_t work = pages_.size();
  for (const auto& pages : pages_) {
    for (const auto& [number, page] : pages) {
      work += page.size();
      for (const Span& span : page) {
        for (std::uint32_t at = span.history; at != 0 && !is_used[at]; at = nodes_[at].next) is_used[at] = true;
      }
    }
  }
  for (auto at = static_cast<std::uint32_t>(nodes_.size() - 1); at > 0; --at) {
    if (!is_used[at]) unused_.push_back(at);
  }
  // Enough new nodes come before the next collection to pay for it.
  const std::size_t used = nodes_.size() - unused_.size();
  collect_at_ = used + std::max({least_nodes, used / 2, work / 8});
  std::ranges::fill(shortcuts_, Shortcut{});
}

}  // namespace plenum::trace
