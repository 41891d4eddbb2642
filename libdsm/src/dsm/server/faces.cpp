#include "dsm/server/faces.hpp"

#include <plenum/error.hpp>

namespace plenum::dsm {

using message::FaceNews;

Faces::Table::iterator Faces::add(int rank, const ArraySite& site, const message::Watch& watch) {
  const std::uint64_t bytes = site.geometry.checked_bytes(watch.slab);
  if (context_.face_bytes + bytes > cache_limit(context_.limits.cache, context_.board.spare_memory) / 2)
    return faces_.end();
  Face face{rank, watch.home, watch.slab.hull(), bytes, {}};
  try {
    face.memory = Heap::Piece(context_.heap, sizeof(FaceCell) + bytes);
  } catch (const ResourceError&) {
    return faces_.end();
  }
  context_.face_bytes += bytes;
  context_.recorder.instant(trace::Kind::copy_alloc, site.handle, {.bytes = bytes});
  return faces_.emplace(Key{site.id, ++last_id_}, std::move(face)).first;
}

Faces::Table::iterator Faces::erase(Table::iterator entry) {
  const auto& [key, face] = *entry;
  context_.face_bytes -= face.bytes;
  context_.recorder.instant(trace::Kind::copy_free, sites_.at(key.first).handle, {.bytes = face.bytes});
  context_.post.send({face.home}, message::Unwatch{key.first, key.second});
  return faces_.erase(entry);
}

void Faces::record(trace::Kind kind, const ArraySite& site, const Face& face) {
  if (!context_.recorder.wants(kind)) return;
  const std::uint64_t block = site.geometry.grid_number(site.geometry.piece_at(face.hull.begin).block);
  context_.recorder.instant(kind, site.handle, {.offset = block, .bytes = face.bytes, .peer = face.home});
}

void Faces::on(Peer from, const message::Watch& watch) {
  if (from.domain != context_.domain) return;
  const ArraySite* site = sites_.find(watch.object, {});
  require(site != nullptr, "a face is of no array");
  const auto entry = watch.face == 0 ? add(from.rank, *site, watch) : faces_.find({watch.object, watch.face});
  if (entry == faces_.end()) return static_cast<void>(context_.post.send(from, message::Watching{}));
  ++entry->second.asked;
  context_.post.forward(from, entry->second.home,
                        message::Watch{watch.object, entry->first.second, watch.home, watch.slab});
}

void Faces::on(Peer from, const message::Unwatch& unwatch) {
  const auto entry = faces_.find({unwatch.object, unwatch.face});
  if (from.domain == context_.domain && entry != faces_.end()) erase(entry);
}

void Faces::take(const ArraySite& site, Face& face, const FaceNews& news) {
  FaceCell& cell = face.cell();
  const bool is_answer = news.kind == FaceNews::answer;
  // There is no telling which unacknowledged writes the values include. But they have those of a rank that asked.
  const bool lasts = !context_.fence.awaits_write(face.home) &&
                     (is_answer || (news.kind == FaceNews::push && cell.valid && cell.referenced));
  if (!is_answer && cell.valid) record(trace::Kind::copy_invalidate, site, face);
  if (!lasts) cell.valid = false;
  if (lasts || is_answer) {
    require(news.bytes.size() == face.bytes, "a face has come in another size");
    const Unwatched pass{};
    std::memcpy(cell.values(), news.bytes.data(), face.bytes);
    cell.referenced = is_answer;
    cell.valid = lasts;
    record(trace::Kind::copy_fetch, site, face);
  }
  if (is_answer) {
    --face.asked;
    context_.post.send(news.asker, message::Watching{news.face, face.memory.offset(), face.bytes});
  } else if (!lasts && news.kind == FaceNews::push && face.asked == 0) {
    // A Watch under way lists the face again, and this would arrive after it.
    context_.post.send({face.home}, message::Unwatch{news.object, news.face});
  }
}

void Faces::on(Peer from, const FaceNews& news) {
  if (Face* face = find_in(faces_, {news.object, news.face})) take(sites_.at(news.object), *face, news);
  if (news.kind == FaceNews::push) context_.fence.acknowledge_push(from, news.ticket);
  if (news.kind == FaceNews::stale) context_.post.send(from, message::InvalidateAck{news.ticket});
}

void Faces::outdate(const ArraySite& site, Bytes ops) {
  auto entry = faces_.lower_bound({site.id, 0});
  const auto end = faces_.lower_bound({site.id + 1, 0});
  if (entry == end) return;
  Hull written;
  for_each_op(ops, site.type.size, [&](const WriteOp& op, const std::byte*) { written.add(op.offset, op.count); });
  for (; entry != end; ++entry) {
    if (entry->second.hull.overlaps(written)) entry->second.cell().valid = false;
  }
}

void Faces::on_departure(int rank) {
  for (auto entry = faces_.begin(); entry != faces_.end();)
    entry = entry->second.rank == rank ? erase(entry) : std::next(entry);
}

void Faces::forget(ObjectId array) {
  for (auto entry = faces_.lower_bound({array, 0}); entry != faces_.end() && entry->first.first == array;)
    entry = erase(entry);
}

}  // namespace plenum::dsm
