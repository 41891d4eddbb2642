#include "dsm/array/elements.hpp"

#include <sched.h>

namespace plenum::dsm {
namespace {

class ZoneGuard {
 public:
  ZoneGuard(const Zones& zones, std::size_t zone) : ZoneGuard(zones.locks[zone].held) {}
  explicit ZoneGuard(std::atomic<bool>& held) : held_(held) {
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      contend();
  }
  ~ZoneGuard() { held_.store(false, std::memory_order_release); }
  ZoneGuard(const ZoneGuard&) = delete;
  ZoneGuard& operator=(const ZoneGuard&) = delete;

 private:
  /// After some microseconds the holder has probably lost its core, perhaps to this thread.
  void contend() {
    constexpr unsigned patience = 20'000;
    for (unsigned looks = 0;
         held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire);) {
      if (++looks > patience) sched_yield();
    }
  }

  std::atomic<bool>& held_;
};

}  // namespace

void Elements::add_as(const detail::Type& type, std::uint64_t offset, const std::byte* values, const Plane& plane,
                      std::atomic<bool>& misfits_lock) const {
  const int shift = std::countr_zero(type.size);
  if (((offset | (plane.rows > 1 ? plane.to_stride | plane.from_stride : 0)) & (type.size - 1)) == 0) [[likely]] {
    return as(type).apply(Action::sum, offset >> shift, values,
                          {plane.rows, plane.length >> shift, plane.to_stride >> shift, plane.from_stride >> shift});
  }
  if (plane.rows == 1) {
    const ZoneGuard guard(misfits_lock);
    return perform(type, Action::sum, at(offset), values, plane.length >> shift);
  }
  for (std::uint64_t row = 0; row < plane.rows; ++row)
    add_as(type, offset + row * plane.to_stride, values + row * plane.from_stride, {1, plane.length}, misfits_lock);
}

void Elements::apply(Action action, std::uint64_t offset, const std::byte* values, const Plane& plane) const {
  if (action >= Action::put) return perform(*type_, action, at(offset), values, plane);
  constexpr std::uint64_t most_at_once = 8192;  // elements, which bounds the others' wait
  const std::size_t size = type_->size;
  const auto room_at = [&](std::uint64_t first) { return (((first >> zones_.shift) + 1) << zones_.shift) - first; };
  for (std::uint64_t row = 0; row < plane.rows;) {
    const std::uint64_t first = offset + row * plane.to_stride;
    const std::byte* from = values + row * plane.from_stride * size;
    std::uint64_t rows = 1;
    if (zones_.count == 0) {
      combine_atomically(*type_, action, at(first), from, plane.length);
    } else if (const std::uint64_t room = room_at(first); plane.length <= std::min(room, most_at_once)) {
      if (row + 1 < plane.rows) {
        rows = std::min({plane.rows - row, (room - plane.length) / std::max<std::uint64_t>(plane.to_stride, 1) + 1,
                         most_at_once / plane.length});
      }
      const ZoneGuard guard(zones_, zones_.of(first));
      perform(*type_, action, at(first), from, {rows, plane.length, plane.to_stride, plane.from_stride});
    } else {
      for (std::uint64_t done = 0, count = 0; done < plane.length; done += count) {
        count = std::min({plane.length - done, room_at(first + done), most_at_once});
        const ZoneGuard guard(zones_, zones_.of(first + done));
        perform(*type_, action, at(first + done), from + done * size, count);
      }
    }
    row += rows;
  }
}

std::uint64_t Elements::apply(std::uint64_t offset, const AtomicOp& op) const {
  if (zones_.count == 0) {
    return op.compares ? atomic_compare_exchange(*type_, at(offset), op.expected, op.operand)
                       : atomic_add(*type_, at(offset), op.operand);
  }
  const ZoneGuard guard(zones_, zones_.of(offset));
  return perform(*type_, op, at(offset));
}

void Scatter::apply(const Elements& elements, Action action, std::span<const Target> targets) {
  const detail::Type& type = *elements.type_;
  const Zones zones = elements.zones_;
  if (action >= Action::put) return perform(type, action, elements.first_, targets);
  if (zones.count == 0 || targets.size() < zones.count) {
    // An atomic instruction does not overlap its cache miss with the next one's.
    constexpr std::size_t ahead = 32;
    for (std::size_t i = 0; i < targets.size() + ahead; ++i) {
      if (i < targets.size()) __builtin_prefetch(elements.at(targets[i].offset), 1);
      if (i >= ahead) elements.apply(action, targets[i - ahead].offset, targets[i - ahead].value, {1, 1});
    }
    return;
  }

  // A counting sort, which keeps the order within a zone.
  std::array<std::uint32_t, Zones::most + 1> ends{};
  for (const Target& target : targets) ++ends[zones.of(target.offset) + 1];
  for (std::size_t zone = 1; zone < zones.count; ++zone) ends[zone] += ends[zone - 1];
  std::array<Target, capacity> sorted;
  for (const Target& target : targets) {
    __builtin_prefetch(elements.at(target.offset), 1);
    sorted[ends[zones.of(target.offset)]++] = target;
  }
  for (std::size_t zone = 0, begin = 0; zone < zones.count; begin = ends[zone++]) {
    if (begin == ends[zone]) continue;
    const ZoneGuard guard(zones, zone);
    perform(type, action, elements.first_, std::span(sorted).subspan(begin, ends[zone] - begin));
  }
}

}  // namespace plenum::dsm
