#include "dsm/rank/objects/private_view.hpp"

#include "base/pages.hpp"
#include "dsm/array/changes.hpp"
#include "dsm/rank/cache/pins.hpp"
#include "dsm/rank/region/writer.hpp"

namespace plenum::dsm {
namespace {

constexpr std::size_t page_step = 4096;

/// Calls visit(a, b, count) for the rows of a box in two places.
template <class A, class B, class F>
void for_each_row_of_two(const Bounds& box, const Spaced<A>& a, const Spaced<B>& b, std::size_t size, F visit) {
  for_each_row(extents_of(box), a.strides, b.strides, [&](std::uint64_t in_a, std::uint64_t in_b, std::uint64_t count) {
    visit(a.data + in_a * size, b.data + in_b * size, count);
  });
}

/// Calls visit(a, b, c, count) with the offsets of a box's rows under three sets of strides, which leave no gaps in a
/// row.
template <class F>
void for_each_row_of_three(const Bounds& box, const Coordinates& a, const Coordinates& b, const Coordinates& c,
                           F visit) {
  Coordinates rows = extents_of(box);
  std::uint64_t count = 1;
  for (std::size_t d = 4; d-- > 0 && (rows[d] == 1 || (a[d] == count && b[d] == count && c[d] == count));)
    count *= std::exchange(rows[d], 1);
  cut_into_pieces({.end = rows}, 1, [&](const Bounds& row) {
    visit(distance({}, row.begin, a), distance({}, row.begin, b), distance({}, row.begin, c), count);
  });
}

/// Gives the process its own copy of a page. A compiler may drop an update that changes nothing, but not an exchange.
void touch(std::byte* place) {
  const std::atomic_ref byte(*reinterpret_cast<unsigned char*>(place));
  for (unsigned char value = byte; !byte.compare_exchange_weak(value, value);) {
  }
}

}  // namespace

PrivateView::Memory PrivateView::allocated(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return Memory(static_cast<std::byte*>(memory));
}

Destination PrivateView::at(const Twin& twin, const Bounds& part) const {
  return Destination{twin.values.get(), strides_of(extents_of(twin.box))}.moved(twin.box.begin, part.begin, size_);
}

/// A large copy may be here twice already, so it leaves none in the cache.
void PrivateView::read(const Bounds& box, const Destination& out, TracedAccess& access) const {
  constexpr std::size_t large = std::size_t{16} << 20;
  const Unwatched pass{};
  const bool may_copy = volume(box_) * size_ < large;
  if (shows_diverted_) return reader_.read_box(box, out, access, may_copy);
  reader_.read_committed(box, out, access, may_copy);
}

PrivateView::Shown::iterator PrivateView::show(const Bounds& box) {
  const std::scoped_lock lock(latch_);
  return shown_.insert(shown_.end(), box);
}

void PrivateView::hide(Shown::iterator box) {
  const std::scoped_lock lock(latch_);
  shown_.erase(box);
}

Destination PrivateView::open(TracedAccess& access) {
  const std::scoped_lock lock(latch_);
  if (is_open_) return values_;
  if (values_.data == nullptr) {
    if (mirror_ == nullptr) {
      copy_ = allocated(std::aligned_alloc(64, round_up(volume(box_) * size_, 64)));
      values_ = {copy_.get(), strides_of(extents_of(box_))};
    } else {
      const Slab slab = *region_.slab_of(box_);
      values_ = {mirror_->enter() + slab.offset * size_, slab.strides};
    }
    region_.count_follower(1);
  }
  if (mirror_ == nullptr) {
    read(box_, values_, access);
  } else {
    if (auto foreign = foreign_blocks(region_, box_); !foreign.empty()) {
      under_mirror_ = make_in_place_view(region_, reader_, box_, *region_.slab_of(box_), false, std::move(foreign));
      under_mirror_->open(access);
    }
    update(box_, !region_.is_shadowed());
  }
  is_open_ = true;
  return values_;
}

void PrivateView::close() {
  const std::scoped_lock lock(latch_);
  is_open_ = false;
  if (std::exchange(values_, {}).data == nullptr) return;
  region_.count_follower(-1);
  if (under_mirror_) under_mirror_->close();
  if (mirror_ != nullptr) mirror_->leave();
}

PrivateView::Twins::iterator PrivateView::add_twin(const Bounds& box, TracedAccess& access) {
  region_.for_each_part(box, [&](const Bounds&, const Slab&, int home) {
    if (!region_.is_at_home(home)) access.reaches(home);
  });
  Twin twin{box, allocated(std::calloc(volume(box), size_))};
  const std::scoped_lock lock(latch_);
  if (mirror_ != nullptr) mirror_->detach(hull_of(box));
  const Unwatched pass{};
  for_each_row_of_two(box, at(box), at(twin, box), size_, [&](std::byte* values, std::byte* kept, std::uint64_t count) {
    for (std::size_t done = 0, bytes = 0; done < count * size_; done += bytes) {
      std::byte* first = values + done;
      bytes = std::min(count * size_ - done, page_step - reinterpret_cast<std::uintptr_t>(first) % page_step);
      // On a page that still followed the domain's memory, others' writes would look like this view's.
      if (mirror_ != nullptr) touch(first);
      // Zeros, such as all of a new array, take no memory.
      if (first[0] != std::byte{} || std::memcmp(first, first + 1, bytes - 1) != 0)
        std::memcpy(kept + done, first, bytes);
    }
  });
  const std::scoped_lock rank_lock(region_.session().latch());
  ++reader_.private_views;
  region_.forget_hints();
  return twins_.insert(twins_.end(), std::move(twin));
}

void PrivateView::close_twin(Twins::iterator twin, bool is_last) {
  const std::scoped_lock lock(latch_);
  const bool has_heirs =
      std::any_of(std::next(twin), twins_.end(), [&](const Twin& later) { return overlap(later.box, twin->box); });
  unless_doomed(region_.session(), [&] { hand_over(twin->box, has_heirs ? nullptr : &*twin, is_last); });
  for (auto heir = std::next(twin); heir != twins_.end(); ++heir) {
    const Bounds both = intersection(heir->box, twin->box);
    if (volume(both) == 0) continue;
    const Destination kept = at(*twin, both);
    copy_box(region_.type(), extents_of(both), at(*heir, both), {kept.data, kept.strides});
  }
  twins_.erase(twin);
  --reader_.private_views;
}

void PrivateView::publish() {
  const std::scoped_lock lock(latch_);
  if (!twins_.empty()) unless_doomed(region_.session(), [this] { hand_over(box_); });
}

void PrivateView::refresh() {
  const std::scoped_lock lock(latch_);
  if (!is_open_) return;
  if (under_mirror_) under_mirror_->refresh();
  update_shown(box_, mirror_ != nullptr);
}

void PrivateView::before_access(const Bounds& box, bool) {
  if (!overlap(box_, box)) return;
  const std::scoped_lock lock(latch_);
  if (!twins_.empty()) hand_over(box);
}

void PrivateView::after_write(const Bounds& box, bool) {
  if (!overlap(box_, box)) return;
  const std::scoped_lock lock(latch_);
  if (is_open_) update_shown(box, false);
}

/// Visits what lies outside the twins from one on, up to this one.
void PrivateView::for_each_counting_part(const Twin& twin, const Bounds& part, Twins::iterator from,
                                         detail::FunctionRef<void(const Bounds&)> visit) {
  while (&*from != &twin && !overlap(from->box, part)) ++from;
  if (&*from == &twin) return visit(part);
  for_each_outside(part, from->box,
                   [&](const Bounds& rest) { for_each_counting_part(twin, rest, std::next(from), visit); });
}

/// Returns whether anything had been stored.
bool PrivateView::hand_over_part(const Twin& twin, const Bounds& box) {
  TracedAccess unrecorded = region_.traced();
  Writer writer(region_, unrecorded);
  bool changed = false;
  region_.for_each_part(box, [&](const Bounds& part, const Slab& slab, int) {
    const Destination values = at(part), kept = at(twin, part);
    for_each_row_of_three(
        part, slab.strides, values.strides, kept.strides,
        [&](std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t length) {
          std::byte* before = kept.data + c * size_;
          take_changes(values.data + b * size_, before, length, size_, [&](std::uint64_t first, std::uint64_t count) {
            writer.write(Run{slab.offset + a + first, count}, before + first * size_, Action::put);
            changed = true;
          });
        });
  });
  return changed;
}

/// Turns what has been stored within a box into writes.
void PrivateView::hand_over(const Bounds& within, const Twin* closing, bool is_last) {
  bool changed = false;
  for (const Twin& twin : twins_) {
    Wake values_wake(values_.data), twin_wake(twin.values.get());
    // Each piece lies after the last in both, whatever its parts do.
    cut_into_pieces(intersection(twin.box, within), divide_up(WriteOp::most_bytes, size_), [&](const Bounds& piece) {
      if (&twin == closing) twin_wake.pass(at(twin, piece).data);
      if (is_last && copy_) values_wake.pass(at(piece).data);
      for_each_counting_part(twin, piece, twins_.begin(),
                             [&](const Bounds& part) { changed |= hand_over_part(twin, part); });
    });
  }
  Detour& detour = region_.session().detour();
  if (changed && detour.is_on() && detour.has_locked_since())
    detour.object(
        "it stored through a view under a mutex, which cannot guard writes that are held back; use accumulate or an "
        "atomic");
}

void PrivateView::update_shown(const Bounds& part, bool only_detached) {
  for (const Bounds& box : shown_) {
    if (overlap(box, part)) update(intersection(box, part), only_detached);
    if (contains(box, intersection(box_, part))) return;
  }
}

/// Reads a part again, or of the mirror only what may have stopped following the domain's memory.
void PrivateView::update(const Bounds& part, bool only_detached) {
  if (only_detached && !mirror_->is_detached(hull_of(part))) return;
  TracedAccess unrecorded = region_.traced();
  Buffer fresh;
  cut_into_pieces(part, divide_up(message::Read::batch_bytes, size_), [&](const Bounds& piece) {
    if (only_detached && !mirror_->is_detached(hull_of(piece))) return;
    fresh.clear();
    const Destination values{fresh.grow(volume(piece) * size_), strides_of(extents_of(piece))};
    read(piece, values, unrecorded);
    const Source source{values.data, values.strides};
    for (const Twin& twin : twins_) {
      if (!overlap(twin.box, piece)) continue;
      for_each_counting_part(twin, intersection(twin.box, piece), twins_.begin(), [&](const Bounds& both) {
        const Source from = source.moved(piece.begin, both.begin, size_);
        for_each_row_of_three(both, from.strides, values_.strides, at(twin, both).strides,
                              [&](std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t count) {
                                merge_changes(from.data + a * size_, at(both).data + b * size_,
                                              at(twin, both).data + c * size_, count, size_);
                              });
      });
    }
    take(piece, source, twins_.begin());
  });
}

/// Stores fresh values wherever none of the twins from one on lies.
void PrivateView::take(const Bounds& part, const Source& fresh, Twins::iterator from) {
  if (from != twins_.end()) {
    return for_each_outside(part, from->box, [&](const Bounds& rest) {
      take(rest, fresh.moved(part.begin, rest.begin, size_), std::next(from));
    });
  }
  bool may_store = mirror_ == nullptr;
  for_each_row_of_two(part, fresh, at(part), size_, [&](const std::byte* next, std::byte* values, std::uint64_t count) {
    for_each_difference(next, values, count, size_, [&](std::uint64_t first, std::uint64_t length) {
      if (!std::exchange(may_store, true)) mirror_->detach(hull_of(part));
      std::memcpy(values + first * size_, next + first * size_, length * size_);
    });
  });
}

}  // namespace plenum::dsm
