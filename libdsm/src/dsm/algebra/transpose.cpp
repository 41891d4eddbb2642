// The calls that mirror a matrix in its diagonal.

#include "dsm/algebra/kernels.hpp"
#include "dsm/algebra/operation.hpp"
#include "dsm/algebra/sweep.hpp"

#include <fmt/format.h>

#include <cmath>

namespace plenum {
namespace dsm::algebra {
namespace {

/// Of the largest square that makes one piece.
std::size_t side_for(const detail::Type& type) {
  return std::bit_floor(std::max<std::size_t>(1, static_cast<std::size_t>(std::sqrt(Sweep::piece_bytes / type.size))));
}

/// A block that is part of a row would be fetched element by element, which costs more than sending the results home.
bool has_thin_homes(const Operand& matrix) {
  const detail::ArraySpec& spec = matrix.array.descriptor().spec;
  return spec.home == Home::cyclic && std::min(block_shape(spec)[0], block_shape(spec)[1]) < 32;
}

void transpose_own(const Operand& from, const Operand& to, const Team& team) {
  Rooms rooms;
  const auto work = [&](const Bounds& piece, const Sweep::Sources& sources) {
    const Output out(to, piece, rooms, false);
    transpose_box(to.type(), extents_of(piece), out.values(), sources[0]);
    out.commit();
  };
  Sweep sweep(rooms, work, fetch_for(from));
  const std::size_t side = side_for(to.type());
  bool takes_local = false;
  const auto add_tiles = [&](const Bounds& part) {
    const Coordinates extents = extents_of(part);
    const std::size_t width = std::min(extents[1], side * side / std::min(side, extents[0]));
    const std::size_t height = side * side / width, across = divide_up(extents[1], width);
    // Each member starts with its neighbour's rows, so that no home is asked by all at once.
    const std::size_t first = (team.rank() + 1) * across / team.size();
    for (std::size_t top = part.begin[0]; top < part.end[0]; top += height) {
      for (std::size_t column = first; column < first + across; ++column) {
        const std::size_t left = part.begin[1] + column % across * width;
        const Bounds tile = intersection({{top, left}, {top + height, left + width, 1, 1}}, part);
        if (from.is_in_place(transposed(tile)) == takes_local) sweep.add(tile, {{{&from, transposed(tile)}}});
      }
    }
  };
  // All fetch first, since a rank that waits answers the others faster than one that computes.
  for (const bool local : {false, true}) {
    takes_local = local;
    if (!has_thin_homes(to)) {
      to.for_each_own(to.all(), add_tiles);
    } else if (const Bounds share = to.part_in(to.array.local_box()); volume(share) > 0) {
      add_tiles(share);
    }
    sweep.finish();
  }
}

/// One member reads and writes both a tile and its mirror image, so no second matrix is needed. The pairs fall to the
/// owners of the upper and the lower tile as the colours of a chessboard do, which evens out the work.
void symmetrize_own(const Operand& a, const Team& team) {
  const detail::Type& type = a.type();
  Rooms rooms;
  const auto work = [&](const Bounds& tile, const Sweep::Sources& sources) {
    const Coordinates extents = extents_of(tile);
    const Rooms::Loan means(rooms, extents, type.size);
    transpose_box(type, extents, means.values, sources[1]);
    average_boxes(type, extents, means.values, sources[0]);
    a.array.put(a.in_array(tile), means.values.data, volume(tile), Action::put, nullptr);
    if (tile.begin[0] == tile.begin[1]) return;
    const Bounds image = transposed(tile);
    const Rooms::Loan mirrored(rooms, extents_of(image), type.size);
    transpose_box(type, extents_of(image), mirrored.values, as_source(means.values));
    a.array.put(a.in_array(image), mirrored.values.data, volume(image), Action::put, nullptr);
  };
  Sweep sweep(rooms, work, Fetch::early);
  const std::size_t side = std::clamp<std::size_t>(divide_up(a.extents[0], team.size()), 16, side_for(type));
  a.for_each_own(a.all(), [&](const Bounds& part) {
    for (std::size_t i = divide_up(part.begin[0], side); i * side < part.end[0]; ++i) {
      for (std::size_t j = divide_up(part.begin[1], side); j * side < part.end[1]; ++j) {
        if (i != j && (i < j) != ((i + j) % 2 == 0)) continue;
        const Bounds tile = intersection({{i * side, j * side}, {(i + 1) * side, (j + 1) * side, 1, 1}}, a.all());
        sweep.add(tile, {{{&a, tile}, {&a, transposed(tile)}}});
      }
    }
  });
  sweep.finish();
}

}  // namespace
}  // namespace dsm::algebra

void detail::algebra::transpose(const Operand& given_from, const Operand& given_to) {
  const dsm::algebra::Operand from(given_from), to(given_to);
  const dsm::algebra::Operation operation("transpose", to, {{&from, &to}});
  operation.need_matrix(from);
  operation.need_matrix(to);
  if (const Coordinates wanted = dsm::algebra::transposed(from.all()).end; wanted != to.extents) {
    operation.refuse(fmt::format("{} does not fit {}; its transpose has the shape {}", from.description(),
                                 to.description(), to.describe_point(wanted)));
  }
  operation.need_apart(from, to);
  operation.run([&] { dsm::algebra::transpose_own(from, to, operation.team()); });
}

void detail::algebra::symmetrize(const Operand& given) {
  const dsm::algebra::Operand a(given);
  const dsm::algebra::Operation operation("symmetrize", a, {{&a}});
  operation.need_numbers(a);
  operation.need_matrix(a);
  if (a.extents[0] != a.extents[1]) operation.refuse(a.description() + " is not square");
  operation.run([&] { dsm::algebra::symmetrize_own(a, operation.team()); });
}

}  // namespace plenum
