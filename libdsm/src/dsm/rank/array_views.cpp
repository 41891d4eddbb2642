#include "dsm/array/changes.hpp"
#include "dsm/base/pages.hpp"
#include "dsm/rank/array_client.hpp"

#include <plenum/error.hpp>

namespace plenum::dsm {
namespace {

using detail::ViewMode;

Coordinates strides_of(const Coordinates& shape) {
  return {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
}

/// Passing stores on waits only to pace a large write. If that is broken off the job is doomed, as the next call will
/// say.
template <class F>
void unless_doomed(const Session& session, F work) {
  try {
    if (session.is_open()) work();
  } catch (const RankLost&) {
  }
}

}  // namespace

/// A box of the domain's memory, across homes and copies alike. The server finds what was stored into copies.
class ArrayClient::InPlaceView final : public detail::OpenView, private LiveView {
 public:
  InPlaceView(ArrayClient& array, const Bounds& box, bool writes, TracedAccess& access)
      : owner_(array.shared_from_this()),
        array_(array),
        box_(box),
        writes_(writes),
        pins_(array, array.foreign_blocks(box)),
        invalidations_(array.session_.board().invalidations) {
    if (!pins_.empty()) pins_.open(writes ? message::Open::update : message::Open::read, access);
    data = array.element(volume(box) == 0 ? 0 : offset_in(array.shape, box.begin));
    strides = strides_of(array.shape);
    if (!pins_.empty()) entry_ = siblings().insert(siblings().end(), this);
    if (!pins_.empty() || (writes && !array.is_whole_)) live_.join();
    count(1);
  }

  ~InPlaceView() override {
    if (!pins_.empty()) siblings().erase(entry_);
    count(-1);
    write_back(true);
  }

  bool covers(std::uint64_t block) const { return volume(intersection(box_, array_.geometry().box_of(block))) > 0; }
  bool writes() const { return writes_; }

 private:
  std::list<InPlaceView*>& siblings() const { return array_.blockwise().views_of_copies; }

  void count(int change) {
    if (!writes_) return;
    array_.writable_views_ += change;
    array_.session_.writable_views += change;
  }

  void publish() override { write_back(false); }

  void refresh() override {
    const std::uint64_t invalidations = array_.session_.board().invalidations;
    if (invalidations == invalidations_) return;
    TracedAccess unrecorded = array_.traced();
    pins_.open(message::Open::read, unrecorded);
    invalidations_ = invalidations;
  }

  void write_back(bool closes) {
    if (!writes_ || array_.is_whole_) return;
    Session& session = array_.session_;
    unless_doomed(session, [&] {
      const Geometry& geometry = array_.geometry();
      geometry.for_each_span(box_, [&](BlockSpan span, int home) {
        if (array_.is_at_home(home)) array_.mark_dirty(span);
      });
      message::WriteBack batch{array_.descriptor_.id, closes, {}};
      std::uint64_t bytes = 0;
      const auto send = [&] {
        session.send(batch);
        batch.blocks.clear();
        session.count_writes(std::exchange(bytes, 0));
        session.pace();
      };
      for_each_block(pins_.blocks(), [&](std::uint64_t block) {
        add_block(batch.blocks, block);
        if ((bytes += geometry.largest_block_bytes()) >= 4 * WriteOp::most_bytes) send();
      });
      if (bytes > 0) send();
      // Until the server has the stores, a read around the copies would miss them.
      if (!pins_.empty()) array_.unsettled_ = {0, geometry.elements()};
    });
  }

  std::shared_ptr<ObjectClient> owner_;
  ArrayClient& array_;
  Bounds box_;
  bool writes_;
  Pins pins_;
  std::uint64_t invalidations_;  // the domain's, when the copies were last made valid
  std::list<InPlaceView*>::iterator entry_;
  Roster<LiveView>::Entry live_{array_.session_.views, *this};
};

/// A copy of the box for this rank alone: an outsider has no memory of the array, and diverted writes must not reach
/// it. A writable one has a twin.
class ArrayClient::PrivateView final : public detail::OpenView, private LiveView {
 public:
  PrivateView(ArrayClient& array, const Bounds& box, bool writes, TracedAccess& access)
      : owner_(array.shared_from_this()),
        array_(array),
        box_(box),
        size_(array.type.size),
        follows_(writes || array.session_.diversion() == nullptr),
        values_(allocated(std::aligned_alloc(64, round_up(bytes() + 1, 64)))) {
    data = values_.get();
    for (std::size_t d = 0; d < 4; ++d) extents_[d] = box.end[d] - box.begin[d];
    strides = strides_of(extents_);
    read(box, values_.get(), access);
    if (writes) {
      make_twin();
      array.geometry().for_each_span(box, [&](BlockSpan, int home) {
        if (!array.is_at_home(home)) access.reaches(home);
      });
      ++array.session_.writable_views;
    }
    if (!follows_) return;
    entry_ = siblings().insert(siblings().end(), this);
    array.readable = {};
    if (array.session_.diversion() == nullptr) live_.join();
  }

  ~PrivateView() override {
    if (follows_) siblings().erase(entry_);
    if (!twin_) return;
    --array_.session_.writable_views;
    unless_doomed(array_.session_, [this] {
      hand_over(box_, true);
      array_.after_write(box_);
    });
  }

  /// Turns what has been stored within a box into writes. With `closes`, the memory goes as the writes pile up.
  void hand_over(const Bounds& within, bool closes = false) {
    if (!twin_) return;
    TracedAccess unrecorded = array_.traced();
    Wake values_wake(values_.get()), twin_wake(twin_.get());
    for_each_place(intersection(box_, within), [&](Run run, std::size_t position) {
      std::byte *values = values_.get() + position, *twin = twin_.get() + position;
      take_changes(values, twin, run.count, size_, [&](std::uint64_t first, std::uint64_t count) {
        array_.write_run({run.offset + first, count}, twin + first * size_, Action::put, unrecorded);
      });
      if (!closes) return;
      values_wake.pass(values);
      twin_wake.pass(twin);
    });
  }

  void reread(const Bounds& within) {
    const Bounds box = intersection(box_, within);
    if (volume(box) == 0) return;
    TracedAccess unrecorded = array_.traced();
    Buffer fresh;
    const std::byte* next = fresh.grow(volume(box) * size_);
    read(box, fresh.data(), unrecorded);
    for_each_place(box, [&](Run run, std::size_t position) {
      if (twin_) {
        merge_changes(next, values_.get() + position, twin_.get() + position, run.count, size_);
      } else {
        std::memcpy(values_.get() + position, next, run.count * size_);
      }
      next += run.count * size_;
    });
  }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::byte, Free>;

  static Memory allocated(void* memory) {
    if (memory == nullptr) throw std::bad_alloc();
    return Memory(static_cast<std::byte*>(memory));
  }

  std::size_t bytes() const { return volume(box_) * size_; }
  std::list<PrivateView*>& siblings() const { return array_.blockwise().private_views; }

  /// A large box is here twice already, so it leaves no copies in the cache.
  void read(const Bounds& box, std::byte* out, TracedAccess& access) const {
    constexpr std::size_t large = std::size_t{16} << 20;
    array_.read_box(box, array_.checked_hull(box), out, access, bytes() < large);
  }

  /// Zeros, such as all of a new array, take no memory.
  void make_twin() {
    constexpr std::size_t step = 4096;
    twin_ = allocated(std::calloc(bytes() + 1, 1));
    for (std::size_t at = 0; at < bytes(); at += step) {
      const std::byte* values = values_.get() + at;
      const std::size_t count = std::min(step, bytes() - at);
      if (values[0] != std::byte{} || std::memcmp(values, values + 1, count - 1) != 0)
        std::memcpy(twin_.get() + at, values, count);
    }
  }

  /// Calls visit(run, position) for short runs that cover a part of the box, with their places in bytes in the copy.
  template <class F>
  void for_each_place(const Bounds& part, F visit) const {
    const std::uint64_t most = divide_up(WriteOp::most_bytes, size_);
    const Coordinates& shape = array_.shape;
    for_each_run(shape, part, [&](std::uint64_t offset, std::uint64_t count) {
      Coordinates index{};
      for (std::uint64_t d = 4, rest = offset; d-- > 0; rest /= shape[d]) index[d] = rest % shape[d] - box_.begin[d];
      const std::uint64_t first = offset_in(extents_, index);
      for (std::uint64_t done = 0; done < count; done += most)
        visit(Run{offset + done, std::min(most, count - done)}, (first + done) * size_);
    });
  }

  void publish() override {
    unless_doomed(array_.session_, [this] { hand_over(box_); });
  }
  void refresh() override { reread(box_); }

  std::shared_ptr<ObjectClient> owner_;
  ArrayClient& array_;
  Bounds box_;
  Coordinates extents_{};
  std::size_t size_;
  bool follows_;  // a read view of a diverted rank does not, since it is in place whenever it can be
  Memory values_, twin_;
  std::list<PrivateView*>::iterator entry_;
  Roster<LiveView>::Entry live_{array_.session_.views, *this};
};

void ArrayClient::collect_stores(const Bounds& box) {
  for (PrivateView* view : blockwise().private_views) view->hand_over(box);
}

void ArrayClient::show_write(const Bounds& box) {
  if (!blockwise().views_of_copies.empty()) settle({0, geometry().elements()});
  for (PrivateView* view : blockwise().private_views) view->reread(box);
}

/// The home gets what open views have stored into the block, and they get the result.
std::uint64_t ArrayClient::remote_atomic(const message::Atomic& request, std::uint64_t block) {
  bool viewed = false, written = false;
  for (const InPlaceView* view : blockwise().views_of_copies) {
    if (!view->covers(block)) continue;
    viewed = true;
    written |= view->writes();
  }
  post_queued();
  if (written) session_.post(message::WriteBack{descriptor_.id, false, {{block, 1}}});
  const std::uint64_t old = session_.call<message::AtomicReply>(request).old;
  if (viewed) {
    TracedAccess unrecorded = traced();
    Pins(*this, {{block, 1}}).open(message::Open::read, unrecorded);
  }
  return old;
}

std::unique_ptr<detail::OpenView> ArrayClient::view(const Bounds& box, ViewMode mode) {
  const Hull hull = checked_hull(box);
  const bool writes = mode != ViewMode::read;
  if (writes) check_write(Action::put);
  TracedAccess access = traced();
  before_access(box);
  std::unique_ptr<detail::OpenView> view;
  if (!is_member() || is_shadowed() || (writes && session_.diversion() != nullptr)) {
    view = std::make_unique<PrivateView>(*this, box, writes, access);
  } else {
    settle(hull);
    view = std::make_unique<InPlaceView>(*this, box, writes, access);
  }
  const std::array kinds{trace::Kind::read, trace::Kind::write, trace::Kind::update};
  record(access, kinds[static_cast<std::size_t>(mode)], hull, volume(box));
  return view;
}

}  // namespace plenum::dsm
