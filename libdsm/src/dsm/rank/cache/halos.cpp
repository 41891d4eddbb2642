#include "dsm/rank/cache/halos.hpp"

namespace plenum::dsm {

/// The server keeps it for as long as some thread does.
struct Halos::Face {
  Face(Region& of, std::uint64_t number) : region(of), id(number) {}
  ~Face() { region.session().line().notify(message::Unwatch{region.descriptor().id, id}); }
  Face(const Face&) = delete;
  Face& operator=(const Face&) = delete;

  FaceCell& cell() const { return *reinterpret_cast<FaceCell*>(memory.get()); }

  Region& region;
  const std::uint64_t id;
  std::shared_ptr<std::byte> memory;
};

Halos::Entry* Halos::find(const Slab& slab) {
  const auto is_it = [&](const Entry& entry) { return entry.slab.offset == slab.offset && entry.slab == slab; };
  const auto entry = std::ranges::find_if(entries_, is_it);
  return entry == entries_.end() ? nullptr : &*entry;
}

/// Those of the last few steps stay, so that a program with more slabs than there is room for keeps some.
void Halos::remember(const Slab& slab, std::uint64_t step) {
  constexpr std::size_t most_entries = 64, steps_kept = 4;
  if (entries_.size() < most_entries) return entries_.push_back({slab, step});
  Entry& oldest = *std::ranges::min_element(entries_, {}, &Entry::step);
  if (oldest.step + steps_kept < step) oldest = {slab, step};
}

void Halos::copy_out(const Face& face, const Slab& slab, const Destination& out) const {
  const Unwatched pass{};
  copy_box(region_.type(), slab.extents, out, {face.cell().values(), strides_of(slab.extents)});
}

bool Halos::read(const Slab& slab, const Destination& out) {
  if (!has_faces_.load(std::memory_order_relaxed)) return false;
  std::unique_lock lock(latch_);
  Entry* entry = find(slab);
  if (entry == nullptr || !entry->face || !entry->face->cell().valid) return false;
  entry->step = region_.session().meetings.load(std::memory_order_relaxed);
  entry->unused_watches = entry->steps_unwatched = 0;
  const std::shared_ptr<Face> face = entry->face;
  lock.unlock();
  face->cell().referenced.store(true, std::memory_order_relaxed);
  copy_out(*face, slab, out);
  return true;
}

Halos::Miss Halos::read_if_repeated(const Slab& slab, int home, const Destination& out, TracedAccess& access) {
  Session& session = region_.session();
  const std::uint64_t step = session.meetings.load(std::memory_order_relaxed);
  std::unique_lock lock(latch_);
  Entry* entry = find(slab);
  if (entry == nullptr) remember(slab, step);
  if (entry == nullptr || std::exchange(entry->step, step) == step) return Miss::other;
  if (entry->steps_unwatched > 0) {
    --entry->steps_unwatched;
    return Miss::fleeting;
  }
  constexpr unsigned most_doublings = 6;
  if (entry->face) entry->steps_unwatched = (1U << std::min(++entry->unused_watches, most_doublings)) - 1;
  std::shared_ptr<Face> face = entry->face;
  lock.unlock();

  access.reaches(home);
  access.waits();
  const auto watching =
      session.line().call<message::Watching>(message::Watch{region_.descriptor().id, face ? face->id : 0, home, slab});
  if (watching.face == 0) return Miss::other;
  require(watching.bytes == slab.count() * region_.type().size, "a face has come in another size");
  if (!face) {
    face = std::make_shared<Face>(region_, watching.face);
    face->memory = session.link().segment().map(watching.offset, sizeof(FaceCell) + watching.bytes);
    lock.lock();
    if (entry = find(slab); entry != nullptr) entry->face = face;
    has_faces_.store(true, std::memory_order_relaxed);
    lock.unlock();
  }
  copy_out(*face, slab, out);
  return Miss::read;
}

}  // namespace plenum::dsm
