#include "trace/report/edges.hpp"

#include <algorithm>

#include "base/block_grid.hpp"
#include "trace/diagnose/shares.hpp"

namespace plenum::trace {
namespace {

constexpr std::size_t most_edges = 257;

template <class EdgesOf>
void write_by_dimension(JsonWriter& json, const ObjectInfo& array, EdgesOf edges_of) {
  json.begin_array();
  for (std::size_t d = 0; d < array.shape.size(); ++d) {
    const auto edges = edges_of(d);
    if (edges.size() > most_edges) {
      json.null();
      continue;
    }
    json.begin_array();
    for (const std::uint64_t edge : edges) json.value(edge);
    json.end_array();
  }
  json.end_array();
}

void write_block_edges(JsonWriter& json, const ObjectInfo& array, std::size_t members) {
  BlockGrid::Extents shape{1, 1, 1, 1}, block{1, 1, 1, 1};
  for (std::size_t d = 0; d < array.shape.size(); ++d) {
    shape[d] = array.shape[d];
    block[d] = std::min(array.block[d], array.shape[d]);
  }
  const BlockGrid grid(shape, block, array.home == HomePolicy::shares ? members : 1);
  write_by_dimension(json.key("blocks"), array, [&](std::size_t d) {
    std::vector<std::uint64_t> edges{0};
    while (edges.back() < shape[d] && edges.size() <= most_edges) edges.push_back(grid.cut_at(d, edges.back()).end);
    return edges;
  });
}

}  // namespace

void write_edges(JsonWriter& json, const ObjectInfo& array, std::size_t members) {
  json.list("shape", array.shape).field("reversed", array.reversed);
  if (members == 0) return;
  if (array.block.size() == array.shape.size() && std::ranges::min(array.block) > 0)
    write_block_edges(json, array, members);
  if (const std::optional<ShareGrid> shares = ShareGrid::of(array, members))
    write_by_dimension(json.key("shares"), array, [&](std::size_t d) { return shares->edges(d); });
}

}  // namespace plenum::trace
