#pragma once

#include "dsm/array/elements.hpp"
#include "dsm/array/shares.hpp"
#include "dsm/rank/region/block_set.hpp"
#include "dsm/rank/session/session.hpp"
#include "dsm/rank/thread/traced.hpp"

#include <map>

namespace plenum::dsm {

/// An array's bytes as one rank has them, with no checks and no copies. A member stores to its domain's home blocks in
/// place, and marks them for the next release. All other writes become ops. An outsider has no memory of it at all.
/// Writer and ExactReads work on it.
class Region final : private Publisher {
 public:
  /// A member gives the array's place in the domain's memory.
  Region(Session&, const Descriptor&, std::optional<std::uint64_t> offset, detail::FastPaths&);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  Session& session() const { return session_; }
  const Descriptor& descriptor() const { return descriptor_; }
  const detail::Type& type() const { return descriptor_.spec.type; }
  const Coordinates& shape() const { return descriptor_.spec.shape; }
  detail::FastPaths& fast() const { return fast_; }
  bool is_member() const { return memory_ != nullptr; }
  /// All of it is at home here, and there are no copies anywhere. Then it has no geometry and no words.
  bool is_whole() const { return !spread_; }
  const Geometry& geometry() const { return spread_->geometry; }
  BlockWord& word(std::uint64_t block) const { return reinterpret_cast<BlockWord*>(memory_.get())[block]; }
  const ArrayWords& array_words() const { return *spread_->words; }
  const Elements& elements() const { return elements_; }
  std::byte* element(std::uint64_t offset) const { return fast_.base + offset * type().size; }
  /// Of the first element, in the domain's memory.
  std::uint64_t segment_offset() const { return segment_offset_; }
  int home_at(std::uint64_t offset) const { return is_whole() ? session_.self().domain : geometry().home_at(offset); }
  bool is_at_home(int home) const { return is_member() && home == session_.self().domain; }
  TracedAccess traced() const { return {session_.recorder(), is_member()}; }

  // Where indices are stored.
  /// Null if it is in row-major order.
  const Shares* shares() const { return shares_.get(); }
  /// The size of the storage, in elements.
  std::uint64_t size() const { return shares_ ? shares_->starts().back() : volume({.end = shape()}); }
  /// `index` has the array's own number of dimensions.
  std::uint64_t offset_of(const std::size_t* index) const {
    const std::size_t dimensions = descriptor_.spec.dimensions;
    if (dimensions == 1) return index[0];
    Coordinates whole{};
    for (std::size_t d = 0; d < dimensions; ++d) whole[d] = index[d];
    return shares_ ? shares_->offset_of(whole) : offset_in(shape(), whole);
  }
  /// A box that is not empty, unless it lies in shares that are stored apart.
  std::optional<Slab> slab_of(const Bounds&) const;
  /// Calls visit(part, slab, home) for the parts of a box that have one home each.
  template <class F>
  void for_each_part(const Bounds& box, F visit) const {
    if (shares_)
      return shares_->for_each_part(
          box, [&](const Bounds& part, const Slab& slab) { visit(part, slab, home_at(slab.offset)); });
    const auto visit_rows = [&](const Bounds& part, int home) {
      visit(part, Slab{offset_in(shape(), part.begin), extents_of(part), strides_of(shape())}, home);
    };
    if (!is_whole()) return geometry().for_each_part(box, visit_rows);
    if (volume(box) > 0) visit_rows(box, session_.self().domain);
  }
  /// Calls visit(span) for the blocks of such a part.
  template <class F>
  void for_each_span(const Bounds& part, const Slab& slab, F visit) const {
    if (shares_) return geometry().for_each_span(slab, visit);
    geometry().for_each_span(part, [&](BlockSpan span, int) { visit(span); });
  }

  /// Stores one element, if it is at home and not diverted, and lets this thread store to its neighbours with no call.
  bool open_window(std::uint64_t offset, const void* value);
  /// These have been written in place.
  void mark_dirty(Run);
  void mark_dirty(const Bounds& part, const Slab&);
  /// Returns the old value.
  std::uint64_t atomic(std::uint64_t offset, const AtomicOp&, TracedAccess&);

  /// Makes this rank's own writes readable, through the copies and at the homes.
  void settle(Hull hull) {
    if (is_unsettled_.load(std::memory_order_acquire)) [[unlikely]]
      settle_slowly(hull);
  }
  /// Counts writes that a message has told the server of.
  void unsettle(Hull);

  /// Whether diverted writes have to be read back.
  bool is_shadowed() const { return written_in_.load(std::memory_order_relaxed) == session_.detour().epoch(); }
  bool was_ever_shadowed() const { return written_in_.load(std::memory_order_relaxed) != 0; }
  /// Does to values that were read what the diverted writes would.
  void overlay(Run, std::byte* values);
  Effect effect_on(std::uint64_t offset);

  /// Under the latch: every load goes through a call again, until one finds that it need not.
  void forget_hints();
  void close_fast_paths();
  /// Counts the open views that are copies, and have to hear of each store.
  void count_follower(int change);

 private:
  friend class Writer;

  /// What it takes to deal in blocks. An array in one domain would be twice its size with it.
  struct Spread {
    explicit Spread(const Descriptor& array) : geometry(array) {}

    const Geometry geometry;
    const ArrayWords* words = nullptr;  // of a member
    BlockSet dirty{geometry.blocks()};
    std::map<int, Buffer> queued;  // ops, by home
    std::size_t queued_bytes = 0;
    std::list<std::vector<detail::StoreWindow>> windows;  // only the last can be opened
    std::vector<detail::StoreWindow*> open_windows;
  };

  bool publish(bool meeting) override;
  bool may_have_readers() const;
  void add_dirty(BlockSpan);
  void settle_slowly(Hull);
  // Under the latch:
  void post_queued();
  void note_unsettled(Hull);
  detail::StoreWindow* window_of(std::uint32_t thread);

  Session& session_;
  const Descriptor& descriptor_;
  detail::FastPaths& fast_;
  std::shared_ptr<std::byte> memory_;
  std::uint64_t segment_offset_ = 0;
  Elements elements_;
  std::unique_ptr<Spread> spread_;
  std::unique_ptr<const Shares> shares_;
  int followers_ = 0;

  Roster<Publisher>::Entry unpublished_{session_.releases().publishers(), *this};
  Roster<detail::FastPaths>::Entry stored_to_{session_.detour().stored_to(), fast_};
  Hull unsettled_;  // written by ops that the server may not have applied to the copies yet
  std::atomic<bool> is_unsettled_ = false;
  std::atomic<std::uint64_t> written_in_ = 0;  // the epoch of the last diverted write
};

}  // namespace plenum::dsm
