#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace/model/catalog.hpp"

namespace plenum::trace {

/// An array cut into one box for each member of its group.
class ShareGrid {
 public:
  using Edges = std::vector<std::uint64_t>;

  /// `edges` has those of each dimension, from 0 to its extent.
  ShareGrid(std::vector<Edges> edges, bool reversed) : edges_(std::move(edges)), reversed_(reversed) {}
  /// With so many even shares along each dimension.
  static ShareGrid even(const ObjectInfo& array, const std::vector<std::uint64_t>& counts);
  /// That of a tiled array or of the default layout, if the trace describes it. Other arrays' homes go by blocks.
  static std::optional<ShareGrid> of(const ObjectInfo& array, std::size_t members);
  /// What Home::tiled gives.
  static ShareGrid tiled(const ObjectInfo& array, std::size_t members);

  const Edges& edges(std::size_t dimension) const { return edges_[dimension]; }
  std::size_t size() const;
  IndexBox box_of(std::size_t member) const;
  /// The member that has the first element of the box.
  std::size_t member_at(const IndexBox& box) const;
  /// The inner edges, with the dimensions as the program lists them.
  std::vector<Edges> cuts() const;

  bool operator==(const ShareGrid&) const = default;

 private:
  /// The dimension that the program lists at a position.
  std::size_t listed(std::size_t position) const { return reversed_ ? edges_.size() - 1 - position : position; }

  std::vector<Edges> edges_;
  bool reversed_;
};

}  // namespace plenum::trace
