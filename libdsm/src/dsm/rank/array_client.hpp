#pragma once

#include "dsm/array/ops.hpp"
#include "dsm/rank/block_set.hpp"
#include "dsm/rank/object_client.hpp"

#include <list>
#include <map>

namespace plenum::dsm {

/// A rank's side of an array. A member loads and stores its domain's home blocks in place, and loads valid copies in
/// place. All other writes go to the server as ops. An outsider touches no memory of the array at all.
class ArrayClient final : public detail::ArrayCore, public ObjectClient {
 public:
  explicit ArrayClient(const Attachment&);
  ~ArrayClient() override;

  Range local_range() const override;
  void get(const Coordinates& index, void* out) override;
  void get(const Bounds&, void* out, std::size_t count) override;
  void gather(const std::size_t* indices, std::size_t index_count, void* out, std::size_t count) override;
  void prefetch(const Bounds&) override;
  void put(const Coordinates& index, const void* value, Action) override;
  void put(const Bounds&, const void* values, std::size_t count, Action) override;
  void scatter(const std::size_t* indices, std::size_t index_count, const void* values, std::size_t count,
               Action) override;
  void fetch_add(const Coordinates& index, const void* value, void* old) override;
  bool compare_exchange(const Coordinates& index, void* expected, const void* desired) override;
  std::unique_ptr<detail::OpenView> view(const Bounds&, detail::ViewMode) override;

  /// Posts the queued ops, and the home blocks written in place of which there are copies.
  void publish(bool meeting);
  void on_close() override { readable = writable = {}; }

 private:
  class Pins;
  class InPlaceView;
  class PrivateView;
  struct Miss {
    std::uint64_t block, offset;
    std::byte* out;
  };
  /// The elements from `begin` up to `end`: enough to tell that two accesses are far apart.
  struct Hull {
    std::uint64_t begin = ~std::uint64_t{0}, end = 0;
    void add(std::uint64_t offset, std::uint64_t count) {
      *this = {std::min(begin, offset), std::max(end, offset + count)};
    }
    bool overlaps(Hull other) const { return begin < other.end && other.begin < end; }
  };

  /// What it takes to deal in blocks. Most arrays in one domain never need it, and it is half of their size.
  struct Blockwise {
    explicit Blockwise(const Descriptor& array) : geometry(array) {}

    const Geometry geometry;
    BlockSet dirty{geometry.blocks()};
    std::map<int, Buffer> queued;  // ops, by home
    std::size_t queued_bytes = 0;
    std::list<InPlaceView*> views_of_copies;
    std::list<PrivateView*> private_views;  // those that follow the rank's other calls
  };

  Blockwise& blockwise() const {
    if (!blockwise_) [[unlikely]]
      blockwise_ = std::make_unique<Blockwise>(descriptor_);
    return *blockwise_;
  }
  const Geometry& geometry() const { return blockwise().geometry; }
  Geometry::Piece piece_at(std::uint64_t offset) const {
    return is_whole_ ? Geometry::Piece{0, 0, volume({.end = shape})} : geometry().piece_at(offset);
  }

  // array_client.cpp: checks and tracing
  std::uint64_t offset_of(const std::size_t* index) const {
    if (dimensions == 1) return index[0];
    std::uint64_t offset = 0;
    for (std::size_t d = 0; d < dimensions; ++d) offset = offset * shape[d] + index[d];
    return offset;
  }
  std::uint64_t checked_offset(const std::size_t* index) const {
    check_open();
    for (std::size_t d = 0; d < dimensions; ++d) {
      if (index[d] >= shape[d]) [[unlikely]]
        refuse_index(index);
    }
    return offset_of(index);
  }
  [[noreturn]] void refuse_index(const std::size_t* index) const;
  Hull checked_hull(const Bounds&) const;
  Hull checked_hull(const std::size_t* indices, std::size_t index_count, std::size_t value_count) const;
  void check_span(const Bounds&, std::size_t count) const;
  void check_write(Action) const;
  TracedAccess traced() const { return {session_.recorder, is_member()}; }
  void record(TracedAccess& access, trace::Kind kind, Hull hull, std::uint64_t count) const {
    if (count == 0) hull = {0, 0};
    access.record(kind, handle_, hull.begin * type.size, count * type.size, (hull.end - hull.begin) * type.size);
  }
  std::byte* element(std::uint64_t offset) const { return base + offset * type.size; }
  bool is_at_home(int home) const { return is_member() && home == session_.self().domain; }

  // array_reads.cpp
  std::vector<BlockSpan> foreign_blocks(const Bounds&) const;
  bool worth_copying(std::uint64_t blocks) const;
  std::optional<std::uint64_t> read_copy(std::uint64_t block, Run, std::byte* out) const;
  void read_box(const Bounds&, Hull, std::byte* out, TracedAccess&, bool may_copy = true);
  void read_exactly(detail::FunctionRef<void(detail::FunctionRef<void(Run, std::byte*)>)> runs, TracedAccess&);
  void read_misses(const std::vector<Miss>&, TracedAccess&);
  /// Whether diverted writes have to be read back.
  bool is_shadowed() const { return session_.diversion() != nullptr && written_in_ == session_.diversion()->epoch; }

  // array_views.cpp: open views keep program order with the rank's other calls
  bool has_views() const {
    return blockwise_ && !(blockwise_->views_of_copies.empty() && blockwise_->private_views.empty());
  }
  /// Private views hand over their stores within the box.
  void before_access(const Bounds& box) {
    if (has_views()) [[unlikely]]
      collect_stores(box);
  }
  /// Views come to show a write within the box.
  void after_write(const Bounds& box) {
    if (has_views()) [[unlikely]]
      show_write(box);
  }
  void collect_stores(const Bounds&);
  void show_write(const Bounds&);
  std::uint64_t remote_atomic(const message::Atomic&, std::uint64_t block);

  // array_writes.cpp
  void write_box(const Bounds&, const std::byte* values, Action, TracedAccess&);
  void write_run(Run, const std::byte* values, Action, TracedAccess&);
  void write_later(int home, Run, const std::byte* values, Action);
  void scatter_strip(const std::size_t* indices, const std::byte* values, std::size_t count, Action, TracedAccess&);
  void mark_dirty(BlockSpan);
  void post_queued();
  void settle(Hull hull) {
    if (unsettled_.overlaps(hull)) [[unlikely]]
      settle();
  }
  void settle();
  std::uint64_t shared_atomic(const message::Atomic&, std::uint64_t block, TracedAccess&);
  std::uint64_t diverted_atomic(const message::Atomic&, std::uint64_t block, TracedAccess&);
  std::uint64_t atomic(const Coordinates& index, std::uint64_t operand, std::optional<std::uint64_t> expected);

  mutable std::unique_ptr<Blockwise> blockwise_;
  const bool is_whole_;  // all of it is at home here, and there are no copies anywhere
  std::shared_ptr<std::byte> memory_;
  BlockWord* words_ = nullptr;
  const BlockWord never_changes_{0};

  Roster<ArrayClient>::Entry unpublished_{session_.unpublished, *this},
      has_write_window_{session_.with_write_windows, *this};
  Hull unsettled_;  // written by ops that the server may not have applied to the copies yet
  int writable_views_ = 0;

  std::uint64_t written_in_ = 0;  // the epoch of the last diverted write
};

/// Keeps copies from eviction.
class ArrayClient::Pins {
 public:
  Pins(const ArrayClient&, std::vector<BlockSpan> blocks);
  ~Pins();
  Pins(const Pins&) = delete;
  Pins& operator=(const Pins&) = delete;

  /// Makes the copies fit for the purpose. What they then hold will do, even if they are invalidated at once.
  void open(message::Open::Purpose, TracedAccess&) const;
  const std::vector<BlockSpan>& blocks() const { return blocks_; }
  bool empty() const { return blocks_.empty(); }

 private:
  const ArrayClient& array_;
  std::vector<BlockSpan> blocks_;
};

}  // namespace plenum::dsm
