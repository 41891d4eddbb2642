#pragma once

#include "dsm/server/array_site.hpp"

#include <memory>
#include <unordered_map>

namespace plenum::dsm {

/// The arrays of which a domain is a member. Ranks use their homes without the server, so an array has only its memory
/// here until a message is about its contents.
class ArraySites {
 public:
  explicit ArraySites(Context& context) : context_(context) {}

  /// Returns the memory's offset. The descriptor must stay where it is until `erase`.
  std::uint64_t add(const Descriptor& array, const Geometry& geometry, trace::Handle handle) {
    Heap& heap = context_.heap;
    Heap::Piece memory(heap, ArrayStorage(array, geometry, heap.segment().page_bytes(), context_.board).bytes);
    return entries_.emplace(array.id, Entry{&array, handle, std::move(memory), {}}).first->second.memory.offset();
  }
  void erase(ObjectId id) { entries_.erase(id); }

  /// Null if the array is freed.
  ArraySite* find(ObjectId id) {
    Entry* entry = find_in(entries_, id);
    return entry == nullptr ? nullptr : &site_of(*entry);
  }
  /// For a message about copies. Throws Corrupt unless the array can have copies of these blocks.
  ArraySite* find(ObjectId id, const std::vector<BlockSpan>& blocks) {
    Entry* entry = find_in(entries_, id);
    if (entry == nullptr) return nullptr;
    require(!entry->array->in_one_domain(), "a message is about copies of an array that has none");
    site_of(*entry).geometry.check(blocks);
    return entry->site.get();
  }
  ArraySite& at(ObjectId id) { return site_of(entries_.at(id)); }

  /// Null also if no message has been about the array's contents, so that it has neither copies nor sharers.
  const ArraySite* find_used(ObjectId id) const {
    const Entry* entry = find_in(entries_, id);
    return entry == nullptr ? nullptr : entry->site.get();
  }
  template <class F>
  void for_each_used(F visit) {
    for (auto& entry : entries_) {
      if (entry.second.site) visit(*entry.second.site);
    }
  }

 private:
  struct Entry {
    const Descriptor* array;
    trace::Handle handle;
    Heap::Piece memory;
    std::unique_ptr<ArraySite> site;
  };

  ArraySite& site_of(Entry& entry) {
    if (!entry.site) entry.site = std::make_unique<ArraySite>(*entry.array, entry.memory, context_, entry.handle);
    return *entry.site;
  }

  Context& context_;
  std::unordered_map<ObjectId, Entry> entries_;
};

}  // namespace plenum::dsm
