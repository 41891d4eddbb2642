#include "dsm/array/overlay.hpp"

namespace plenum::dsm {
namespace {

/// Calls visit(first, count) for each run of set bits.
template <class F>
void for_each_bit_run(std::uint64_t bits, F visit) {
  for (unsigned at = 0; at < 64 && bits >> at != 0;) {
    at += std::countr_zero(bits >> at);
    const unsigned count = std::countr_one(bits >> at);
    visit(at, count);
    at += count;
  }
}

}  // namespace

/// Calls visit(number, elements) for each tile that a run touches.
template <class F>
void Overlay::for_each_tile(Run run, F visit) const {
  for (std::uint64_t at = run.offset, end = run.offset + run.count; at < end;) {
    const std::uint64_t first = at % width_, count = std::min(width_ - first, end - at);
    visit(at / width_, ~std::uint64_t{0} >> (64 - count) << first);
    at += count;
  }
}

Overlay::Layer& Overlay::layer_for(Tile& tile, Action action, std::size_t lowest) const {
  const auto found = std::ranges::find(tile.begin() + lowest, tile.end(), action, &Layer::action);
  return found != tile.end() ? *found
                             : tile.emplace_back(Layer{action, 0, std::vector<std::byte>(width_ * type_.size)});
}

void Overlay::add(const WriteOp& op, const std::byte* values) {
  for_each_tile({op.offset, op.count}, [&](std::uint64_t number, std::uint64_t elements) {
    Tile& tile = tiles_[number];
    const auto write = [&](Layer& layer, Action action, std::uint64_t some) {
      layer.elements |= some;
      for_each_bit_run(some, [&](std::uint64_t first, std::uint64_t count) {
        const std::uint64_t position = action == Action::fill ? 0 : number * width_ + first - op.offset;
        perform(type_, action, &layer.values[first * type_.size], values + position * type_.size, count);
      });
    };
    if (op.action >= Action::put) {
      for (Layer& layer : tile) layer.elements &= ~elements;
      return write(layer_for(tile, Action::put, 0), op.action, elements);
    }
    // Each element joins its last layer if it can, and otherwise starts one that comes later.
    std::uint64_t unseen = elements;
    std::size_t lowest = 0;
    for (std::size_t i = tile.size(); i-- > 0;) {
      const std::uint64_t here = unseen & tile[i].elements;
      unseen &= ~here;
      if (tile[i].action == op.action || tile[i].action == Action::put) {
        write(tile[i], op.action, here);
        elements &= ~here;
      } else if (here != 0) {
        lowest = std::max(lowest, i + 1);
      }
    }
    if (elements != 0) write(layer_for(tile, op.action, lowest), Action::put, elements);
  });
}

void Overlay::apply(Run run, std::byte* values) const {
  for_each_tile(run, [&](std::uint64_t number, std::uint64_t elements) {
    const auto tile = tiles_.find(number);
    if (tile == tiles_.end()) return;
    for (const Layer& layer : tile->second) {
      for_each_bit_run(layer.elements & elements, [&](std::uint64_t first, std::uint64_t count) {
        perform(type_, layer.action, values + (number * width_ + first - run.offset) * type_.size,
                &layer.values[first * type_.size], count);
      });
    }
  });
}

Effect Overlay::effect_on(std::uint64_t offset) const {
  Effect effect = Effect::none;
  const auto tile = tiles_.find(offset / width_);
  if (tile == tiles_.end()) return effect;
  for (const Layer& layer : tile->second) {
    if ((layer.elements >> offset % width_ & 1) == 0) continue;
    if (layer.action == Action::put) return Effect::replace;
    if (layer.action != Action::sum) return Effect::other;
    effect = Effect::add;
  }
  return effect;
}

void Overlay::for_each_op(detail::FunctionRef<void(const WriteOp&, const std::byte*)> visit) const {
  std::vector<std::pair<std::uint64_t, const Tile*>> in_order;
  in_order.reserve(tiles_.size());
  for (const auto& [number, tile] : tiles_) in_order.emplace_back(number, &tile);
  std::ranges::sort(in_order);
  for (const auto& entry : in_order) {
    for (const Layer& layer : *entry.second) {
      for_each_bit_run(layer.elements, [&](std::uint64_t first, std::uint32_t count) {
        visit({entry.first * width_ + first, count, layer.action}, &layer.values[first * type_.size]);
      });
    }
  }
}

}  // namespace plenum::dsm
