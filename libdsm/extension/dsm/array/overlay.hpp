#pragma once

#include "dsm/array/ops.hpp"

#include <plenum/detail/function_ref.hpp>

#include <bit>
#include <unordered_map>
#include <vector>

namespace plenum::dsm {

/// What some writes do to an element.
enum class Effect : std::uint8_t { none, replace, add, other };

/// The sum of some writes to one array, element by element: for each either a value, or what to combine into it.
class Overlay {
 public:
  explicit Overlay(const detail::Type& type)
      : type_(type), width_(std::clamp<std::uint64_t>(4096 / type.size, 1, 64)) {}

  void add(const WriteOp&, const std::byte* values);
  /// Does to a run's values what the writes would.
  void apply(Run, std::byte* values) const;
  Effect effect_on(std::uint64_t offset) const;
  /// About how much memory it takes.
  std::uint64_t bytes() const { return tiles_.size() * (width_ * type_.size + 128); }
  /// Gives ops that come to the same, and covers no other elements.
  void for_each_op(detail::FunctionRef<void(const WriteOp&, const std::byte* values)> visit) const;

 private:
  /// A put's elements are in no other layer. Any other element's layers apply from first to last.
  struct Layer {
    Action action;
    std::uint64_t elements;  // a bit for each
    std::vector<std::byte> values;
  };
  using Tile = std::vector<Layer>;

  template <class F>
  void for_each_tile(Run, F visit) const;
  Layer& layer_for(Tile&, Action, std::size_t lowest) const;

  detail::Type type_;
  std::uint64_t width_;
  std::unordered_map<std::uint64_t, Tile> tiles_;
};

}  // namespace plenum::dsm
