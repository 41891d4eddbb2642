#pragma once

#include "dsm/common/unwatched.hpp"
#include "dsm/protocol/storage.hpp"
#include "dsm/server/context.hpp"
#include "dsm/server/sharers.hpp"

namespace plenum::dsm {

/// Another domain's face of this one's blocks.
struct Watcher {
  int domain;
  std::uint64_t face;
  Slab slab;
  Hull blocks;
};

/// An array in one of its member domains.
struct ArraySite {
  ArraySite(const Descriptor& array, const Heap::Piece& piece, const Context& context, trace::Handle traced_as)
      : id(array.id),
        type(array.spec.type),
        geometry(array),
        storage(array, geometry, context.heap.segment().page_bytes(), context.board),
        memory(piece),
        handle(traced_as) {}
  ArraySite(const ArraySite&) = delete;
  ArraySite& operator=(const ArraySite&) = delete;

  std::byte* element(std::uint64_t offset) const { return elements.at(offset); }
  /// Only if the array spans domains.
  ArrayWords& array_words() const { return ArrayStorage::array_words(memory.data(), geometry); }

  std::uint64_t bytes_of(const std::vector<BlockSpan>& blocks) const {
    std::uint64_t bytes = 0;
    for_each_block(blocks, [&](std::uint64_t block) { bytes += geometry.bytes_of(block); });
    return bytes;
  }
  /// Makes the domain's ranks look at the blocks' words again before they next load from a copy.
  void announce_change() const { ++array_words().changes; }
  /// These three return the end of what they wrote.
  std::byte* copy_out(std::uint64_t offset, std::byte* out) const {
    copy_element(out, element(offset), type.size);
    return out + type.size;
  }
  std::byte* copy_out(Run run, std::byte* out) const {
    copy_element(out, element(run.offset), run.count * type.size);
    return out + run.count * type.size;
  }
  std::byte* copy_out(const Slab& slab, std::byte* out) const {
    copy_box(type, slab.extents, {out, strides_of(slab.extents)}, elements.in(slab));
    return out + slab.count() * type.size;
  }
  void copy_out(const std::vector<BlockSpan>& blocks, std::byte* out) const {
    const Unwatched pass{};
    for_each_block(blocks, [&](std::uint64_t block) {
      for_each_run(geometry.shape(), geometry.box_of(block), [&](std::uint64_t offset, std::uint64_t count) {
        std::memcpy(std::exchange(out, out + count * type.size), element(offset), count * type.size);
      });
    });
  }

  const ObjectId id;
  const detail::Type type;
  const Geometry geometry;
  const ArrayStorage storage;
  const Heap::Piece& memory;
  const trace::Handle handle;
  BlockWord* const words = reinterpret_cast<BlockWord*>(memory.data());  ///< only if the array spans domains
  const Elements elements = storage.elements(type, memory.data());
  Sharers sharers{words};
  std::vector<Watcher> watchers;
  std::uint64_t resident_blocks = 0, resident_bytes = 0;  ///< of copies
};

using BlocksByDomain = std::map<int, std::vector<BlockSpan>>;

inline void send_blocks(Post& post, Peer to, const ArraySite& site, const std::vector<BlockSpan>& blocks) {
  site.copy_out(blocks, post.send(to, message::Data{site.id, blocks}, site.bytes_of(blocks)));
}

inline void record_copy(Context& context, trace::Kind kind, const ArraySite& site, std::uint64_t block, int peer) {
  if (!context.recorder.wants(kind)) return;
  const std::uint64_t bytes = site.geometry.bytes_of(block);
  if (bytes == 0) return;
  context.recorder.instant(kind, site.handle,
                           {.offset = site.geometry.grid_number(block), .bytes = bytes, .peer = peer});
}

}  // namespace plenum::dsm
