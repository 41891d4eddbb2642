#include "dsm/checkpoint/part.hpp"

#include "dsm/files/tiles.hpp"
#include "dsm/store/positions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::dsm::snapshot {
namespace {

/// Joins the last two boxes for as long as they make one.
void add_box(std::vector<Bounds>& boxes, Bounds box) {
  for (; !boxes.empty(); boxes.pop_back()) {
    Bounds both = box;
    for (std::size_t d = 0; d < 4; ++d) {
      both.begin[d] = std::min(box.begin[d], boxes.back().begin[d]);
      both.end[d] = std::max(box.end[d], boxes.back().end[d]);
    }
    if (volume(both) != volume(box) + volume(boxes.back())) break;
    box = both;
  }
  boxes.push_back(box);
}

Bounds box_of(const store::Piece& piece) {
  Bounds box;
  std::ranges::copy(piece.begin, box.begin.begin());
  std::ranges::copy(piece.end, box.end.begin());
  return box;
}

StoredObject stored_form(const files::Item& item) {
  StoredObject object = store::stored_form(*item.object);
  object.id = 0;
  object.path = item.name;
  return object;
}

/// For each of a snapshot's objects, the program's.
std::vector<const files::Item*> match(const std::vector<StoredObject>& objects, const Items& items) {
  std::vector<const files::Item*> matches;
  for (const StoredObject& object : objects) {
    const auto item = std::ranges::find(items, object.path, &files::Item::name);
    const std::string then = fmt::format("its snapshot has '{}', {}", object.path, store::describe(object));
    if (item == items.end()) throw UsageError(then + ", which this Checkpoint lacks");
    if (!store::is_alike(object, stored_form(*item)))
      throw UsageError(fmt::format("{}, which is now {}", then, store::describe(stored_form(*item))));
    matches.push_back(&*item);
  }
  for (const files::Item& item : items) {
    if (std::ranges::count(matches, &item) == 0) throw UsageError(fmt::format("its snapshot lacks '{}'", item.name));
  }
  return matches;
}

}  // namespace

store::Contents contents_of(const Items& items, detail::FunctionRef<bool(int)> is_chosen, bool with_variables) {
  store::Contents contents;
  for (const files::Item& item : items) {
    const std::uint64_t number = contents.objects.size();
    contents.objects.push_back(stored_form(item));
    if (item.array == nullptr) {
      if (with_variables) contents.pieces.push_back({.object = number, .bytes = item.variable->load().size()});
      continue;
    }
    std::vector<Bounds> boxes;
    int rank = 0;
    for (const Stretch& stretch : item.object->stretches) {
      for (; rank < stretch.end; ++rank) {
        if (is_chosen(stretch.domain) && volume(item.array->box_of(rank)) > 0) add_box(boxes, item.array->box_of(rank));
      }
    }
    for (const Bounds& box : boxes) {
      const std::size_t dimensions = item.array->dimensions;
      contents.pieces.push_back({.object = number,
                                 .begin = {box.begin.begin(), box.begin.begin() + dimensions},
                                 .end = {box.end.begin(), box.end.begin() + dimensions},
                                 .bytes = volume(box) * item.type().size});
    }
  }
  return contents;
}

void for_each_stretch(const store::Piece& piece, std::size_t element_bytes, std::size_t most_bytes,
                      detail::FunctionRef<void(const Bounds&, std::uint64_t)> visit) {
  const Bounds whole = box_of(piece);
  const Coordinates extents = extents_of(whole);
  files::for_each_tile({.end = extents}, {1, 1, 1, 1}, most_bytes / element_bytes, [&](Bounds box) {
    const std::uint64_t offset = offset_in(extents, box.begin) * element_bytes;
    for (std::size_t d = 0; d < 4; ++d) {
      box.begin[d] += whole.begin[d];
      box.end[d] += whole.begin[d];
    }
    visit(box, offset);
  });
}

void read_part(const store::DiskFile& file, const Items& items) {
  const store::Contents contents = store::read_contents(file).second;
  const std::vector<const files::Item*> matches = match(contents.objects, items);
  Buffer room;
  const auto read = [&](std::uint64_t offset, std::uint64_t bytes) {
    require(lies_within(offset, bytes, contents.bytes), "a piece lies outside its file");
    room.truncate(0);
    store::read_exactly(file, offset, {room.grow(bytes), bytes});
  };
  for (const store::Piece& piece : contents.pieces) {
    const files::Item& item = *matches.at(piece.object);
    if (item.array == nullptr) {
      read(piece.offset, piece.bytes);
      item.variable->store(room);
      continue;
    }
    require(piece.begin.size() == item.array->dimensions && piece.end.size() == piece.begin.size(),
            "a piece is no box");
    for_each_stretch(piece, item.type().size, files::tile_bytes, [&](const Bounds& box, std::uint64_t offset) {
      read(piece.offset + offset, volume(box) * item.type().size);
      item.array->put(box, room.data(), volume(box), Action::put);
    });
  }
}

}  // namespace plenum::dsm::snapshot
