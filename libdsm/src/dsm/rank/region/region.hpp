#pragma once

#include "dsm/rank/region/block_set.hpp"
#include "dsm/rank/session/session.hpp"
#include "dsm/rank/thread/traced.hpp"

#include <map>

namespace plenum::dsm {

/// The elements from `begin` up to `end`: enough to tell that two accesses are far apart.
struct Hull {
  std::uint64_t begin = ~std::uint64_t{0}, end = 0;
  void add(std::uint64_t offset, std::uint64_t count) {
    *this = {std::min(begin, offset), std::max(end, offset + count)};
  }
  bool overlaps(Hull other) const { return begin < other.end && other.begin < end; }
};

/// Of a box that is in bounds.
inline Hull hull_of(const Coordinates& shape, const Bounds& box) {
  if (volume(box) == 0) return {};
  return {offset_in(shape, box.begin),
          offset_in(shape, {box.end[0] - 1, box.end[1] - 1, box.end[2] - 1, box.end[3] - 1}) + 1};
}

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
  std::byte* element(std::uint64_t offset) const { return fast_.base + offset * type().size; }
  bool is_at_home(int home) const { return is_member() && home == session_.self().domain; }
  TracedAccess traced() const { return {session_.recorder(), is_member()}; }

  /// Stores one element, if it is at home and not diverted, and lets this thread store to its neighbours with no call.
  bool open_window(std::uint64_t offset, const void* value);
  /// The blocks have been written in place.
  void mark_dirty(BlockSpan);
  /// Returns the old value.
  std::uint64_t atomic(std::uint64_t offset, std::uint64_t operand, std::optional<std::uint64_t> expected,
                       TracedAccess&);

  /// Makes this rank's own writes readable, through the copies and at the homes.
  void settle(Hull hull) {
    if (is_unsettled_.load(std::memory_order_acquire)) [[unlikely]]
      settle_slowly(hull);
  }
  /// Counts writes that a message has told the server of.
  void unsettle(Hull);

  /// Whether diverted writes have to be read back.
  bool is_shadowed() const { return written_in_.load(std::memory_order_relaxed) == session_.detour().epoch(); }
  /// Does to values that were read what the diverted writes would.
  void overlay(Run, std::byte* values);
  Diversion::Effect effect_on(std::uint64_t offset);

  /// Under the latch: every load goes through a call again, until one finds that it need not.
  void forget_hints();
  void close_fast_paths();

 private:
  friend class Writer;

  /// What it takes to deal in blocks. An array in one domain would be twice its size with it.
  struct Spread {
    explicit Spread(const Descriptor& array) : geometry(array) {}

    const Geometry geometry;
    BlockSet dirty{geometry.blocks()};
    std::map<int, Buffer> queued;  // ops, by home
    std::size_t queued_bytes = 0;
    std::list<std::vector<detail::StoreWindow>> windows;  // only the last can be opened
    std::vector<detail::StoreWindow*> open_windows;
  };

  bool publish(bool meeting) override;
  void settle_slowly(Hull);
  // Under the latch:
  void post_queued();
  void note_unsettled(Hull);
  detail::StoreWindow* window_of(std::uint32_t thread);

  Session& session_;
  const Descriptor& descriptor_;
  detail::FastPaths& fast_;
  std::shared_ptr<std::byte> memory_;
  std::unique_ptr<Spread> spread_;

  Roster<Publisher>::Entry unpublished_{session_.releases().publishers(), *this};
  Roster<detail::FastPaths>::Entry stored_to_{session_.detour().stored_to(), fast_};
  Hull unsettled_;  // written by ops that the server may not have applied to the copies yet
  std::atomic<bool> is_unsettled_ = false;
  std::atomic<std::uint64_t> written_in_ = 0;  // the epoch of the last diverted write
};

}  // namespace plenum::dsm
