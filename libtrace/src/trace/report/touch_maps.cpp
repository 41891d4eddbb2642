#include "trace/report/touch_maps.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace plenum::trace {

std::size_t TouchMap::Hash::operator()(const Key& key) const noexcept {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  std::uint64_t hash = key.party;
  for (std::size_t d = 0; d < key.first.size(); ++d) hash = hash * odd + (key.first[d] << 24U) + key.last[d];
  return hash;
}

TouchMap::TouchMap(const ObjectInfo& array, std::size_t room) : dimensions_(array.shape.size()), room_(room) {
  std::uint64_t pitch = array.element_bytes;
  for (std::size_t d = dimensions_; d-- > 0; pitch *= array.shape[d]) {
    shape_[d] = array.shape[d];
    pitches_[d] = pitch;
    by_pitch_[d] = Divisor(pitch);
  }
}

TouchMap::Indices TouchMap::indices_of(std::uint64_t byte) const {
  byte = std::min(byte, shape_[0] * pitches_[0] - 1);
  Indices indices{};
  for (std::size_t d = 0; d < dimensions_; ++d) {
    indices[d] = byte / by_pitch_[d];
    byte -= indices[d] * pitches_[d];
  }
  return indices;
}

void TouchMap::add(const EventTable& table, std::size_t row, std::size_t band) {
  const Kind kind = table.kind[row];
  const auto [low, run] = stride_of(table, row);
  Box box{{2 * band + (is_read(kind) ? 0 : 1), indices_of(low), indices_of(low + table.span[row] - 1)},
          table.count[row]};
  Indices& first = box.corners.first;
  Indices& last = box.corners.last;
  const auto first_difference = [&](const Indices& a, const Indices& b) {
    return static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin());
  };
  // Elements that are only known to lie between two others may be anywhere in the dimensions after one that varies.
  std::size_t loose_after = dimensions_;
  if (kind == Kind::gather || kind == Kind::scatter) {
    loose_after = first_difference(first, last);
    box.whole = first == last;
  }
  if (run > 0) {
    const std::uint64_t step = run / (table.count[row] - 1);
    const std::size_t moving = std::min(first_difference(first, indices_of(low + run)), dimensions_ - 1);
    const bool straight = step % pitches_[moving] == 0;
    if (!straight) loose_after = std::min({loose_after, moving, first_difference(first, last)});
    box.whole = box.whole && straight && step / pitches_[moving] <= last[moving] - first[moving] + 1;
    last = indices_of(low + run + table.span[row] - 1);
    // One element after another, from the start of a row to the end of one.
    if (step == table.span[row] && step == pitches_[dimensions_ - 1] && low % pitches_[moving] == 0)
      box.whole = (run + step) % pitches_[moving] == 0;
  }
  for (std::size_t d = 0; d < dimensions_; ++d) {
    if (d > loose_after) std::tie(first[d], last[d]) = std::pair(0, shape_[d] - 1);
    if (first[d] > last[d]) std::swap(first[d], last[d]);
  }
  insert(box);
  while (boxes_.size() > room_) coarsen();
}

void TouchMap::insert(const Box& box) {
  Key cells = box.corners;
  for (std::size_t d = 0; d < dimensions_; ++d) {
    cells.first[d] >>= shifts_[d];
    cells.last[d] >>= shifts_[d];
  }
  const auto [entry, added] = boxes_.try_emplace(cells, box);
  if (added) return;
  Box& known = entry->second;
  known.count += box.count;
  if (known.corners == box.corners) {
    known.whole = known.whole || box.whole;
    return;
  }
  known.whole = false;
  for (std::size_t d = 0; d < dimensions_; ++d) {
    known.corners.first[d] = std::min(known.corners.first[d], box.corners.first[d]);
    known.corners.last[d] = std::max(known.corners.last[d], box.corners.last[d]);
  }
}

// Halves the grid along the dimension with the most cells.
void TouchMap::coarsen() {
  std::size_t finest = 0;
  for (std::size_t d = 1; d < dimensions_; ++d) {
    if ((shape_[d] - 1) >> shifts_[d] >= (shape_[finest] - 1) >> shifts_[finest]) finest = d;
  }
  ++shifts_[finest];
  merged_ = true;
  for (const auto& [cells, box] : std::exchange(boxes_, {})) insert(box);
}

// Neighbours that were touched equally often become one, as do those that only bound their accesses, so that a sweep
// row by row is a single box.
std::vector<TouchMap::Box> TouchMap::joined() const {
  std::vector<Box> boxes;
  boxes.reserve(boxes_.size());
  for (const auto& [cells, box] : boxes_) boxes.emplace_back(box).each = box.whole ? box.count : 0;
  for (std::size_t d = dimensions_; d-- > 0;) {
    const auto line_of = [d](const Box& box) {
      Key rest = box.corners;
      rest.first[d] = rest.last[d] = 0;
      return std::tuple(rest.party, rest.first, rest.last, box.each);
    };
    const auto place_of = [&](const Box& box) {
      return std::tuple(line_of(box), box.corners.first[d], box.corners.last[d]);
    };
    std::sort(boxes.begin(), boxes.end(), [&](const Box& a, const Box& b) { return place_of(a) < place_of(b); });
    std::vector<Box> kept;
    for (const Box& box : boxes) {
      if (!kept.empty() && line_of(kept.back()) == line_of(box) &&
          kept.back().corners.last[d] + 1 == box.corners.first[d]) {
        kept.back().corners.last[d] = box.corners.last[d];
        kept.back().count += box.count;
      } else {
        kept.push_back(box);
      }
    }
    boxes = std::move(kept);
  }
  return boxes;
}

void TouchMap::write(JsonWriter& json) const {
  json.begin_array();
  for (const Box& box : joined()) {
    json.begin_array().value(box.corners.party / 2).value(box.corners.party % 2);
    json.value(box.count).value(box.whole ? 1 : 0);
    for (std::size_t d = 0; d < dimensions_; ++d) json.value(box.corners.first[d]).value(box.corners.last[d] + 1);
    json.end_array();
  }
  json.end_array();
}

TouchMaps::TouchMaps(const PageLayout& layout) : layout_(layout), maps_(layout.charted.size() + 1) {
  constexpr std::size_t most_boxes = 12'000;
  constexpr std::size_t most_each = 3000;
  const auto has_map = [&](std::uint32_t object) {
    return layout.summary.objects[object].shape.size() > 1 && has_positions(layout.summary.objects[object]);
  };
  const auto maps = static_cast<std::size_t>(std::ranges::count_if(layout.charted, has_map));
  for (std::size_t lane = 0; lane < layout.charted.size(); ++lane) {
    if (has_map(layout.charted[lane]))
      maps_[lane].emplace(layout.summary.objects[layout.charted[lane]], std::min(most_boxes / maps, most_each));
  }
}

void TouchMaps::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    std::optional<TouchMap>& map = maps_[layout_.lane_of[table.object[i]]];
    if (map && is_access(table.kind[i]) && table.span[i] > 0)
      map->add(table, i, layout_.bands.of(layout_.slots.of(table.rank[i])));
  }
}

void TouchMaps::write(JsonWriter& json, std::vector<std::string>& aggregated) const {
  bool merged = false;
  json.key("maps").begin_array();
  for (const std::optional<TouchMap>& map : maps_) {
    map ? map->write(json) : static_cast<void>(json.null());
    merged = merged || (map && map->merged());
  }
  json.end_array().new_line();
  if (merged) {
    aggregated.emplace_back(
        "Where an array has too many different boxes to draw, nearby ones become one that bounds them, and its "
        "figures say \"within\".");
  }
}

}  // namespace plenum::trace
