#include "base/pages.hpp"
#include "dsm/array/changes.hpp"
#include "dsm/rank/objects/array_views.hpp"
#include "dsm/rank/region/writer.hpp"

namespace plenum::dsm {
namespace {

/// A writable one has a twin. Once it has closed, the array may be gone.
class PrivateView final : public ArrayView {
 public:
  PrivateView(Region& region, Reader& reader, const Bounds& box, bool writes, bool follows)
      : region_(region), reader_(reader), box_(box), size_(region.type().size), writes_(writes), follows_(follows) {
    for (std::size_t d = 0; d < 4; ++d) extents_[d] = box.end[d] - box.begin[d];
  }

  void* open(Coordinates& strides, TracedAccess& access) override {
    const std::scoped_lock lock(latch_);
    values_ = allocated(std::aligned_alloc(64, round_up(bytes() + 1, 64)));
    read(box_, values_.get(), access);
    if (writes_) make_twin();
    if (writes_ && !region_.is_whole()) {
      region_.geometry().for_each_span(box_, [&](BlockSpan, int home) {
        if (!region_.is_at_home(home)) access.reaches(home);
      });
    }
    if (follows_) {
      const std::scoped_lock rank_lock(region_.session().latch());
      ++reader_.private_views;
      region_.forget_hints();
    }
    is_open_ = true;
    strides = strides_of(extents_);
    return values_.get();
  }

  void close() override {
    const std::scoped_lock lock(latch_);
    if (!std::exchange(is_open_, false)) return;
    if (writes_) unless_doomed(region_.session(), [this] { hand_over(box_, true); });
    if (follows_) --reader_.private_views;
  }

  void publish() override {
    if (!writes_) return;
    const std::scoped_lock lock(latch_);
    if (is_open_) unless_doomed(region_.session(), [this] { hand_over(box_, false); });
  }

  void refresh() override { after_write(box_, false); }

  void before_access(const Bounds& within, bool) override {
    const Bounds box = intersection(box_, within);
    if (!writes_ || volume(box) == 0) return;
    const std::scoped_lock lock(latch_);
    if (is_open_) hand_over(box, false);
  }

  void after_write(const Bounds& within, bool) override {
    const Bounds box = intersection(box_, within);
    if (volume(box) == 0) return;
    const std::scoped_lock lock(latch_);
    if (!is_open_) return;
    TracedAccess unrecorded = region_.traced();
    Buffer fresh;
    const std::byte* next = fresh.grow(volume(box) * size_);
    read(box, fresh.data(), unrecorded);
    for_each_place(box, [&](Run run, std::size_t position) {
      if (writes_) {
        if (!merge_changes(next, values_.get() + position, twin_.get() + position, run.count, size_))
          region_.session().detour().object(
              "it changed one element through two views, which are copies; open one view");
      } else {
        take_changes(next, values_.get() + position, run.count, size_, [](auto...) {});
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

  /// A large box is here twice already, so it leaves no copies in the cache.
  void read(const Bounds& box, std::byte* out, TracedAccess& access) const {
    constexpr std::size_t large = std::size_t{16} << 20;
    const Unwatched pass{};
    reader_.read_box(box, out, access, bytes() < large);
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

  /// Turns what has been stored within a part of the box into writes. With `closes`, the memory goes as they pile up.
  void hand_over(const Bounds& part, bool closes) {
    TracedAccess unrecorded = region_.traced();
    Wake values_wake(values_.get()), twin_wake(twin_.get());
    bool changed = false;
    for_each_place(part, [&](Run run, std::size_t position) {
      std::byte *values = values_.get() + position, *twin = twin_.get() + position;
      Writer writer(region_, unrecorded);
      take_changes(values, twin, run.count, size_, [&](std::uint64_t first, std::uint64_t count) {
        writer.write({run.offset + first, count}, twin + first * size_, Action::put);
        changed = true;
      });
      if (!closes) return;
      values_wake.pass(values);
      twin_wake.pass(twin);
    });
    Detour& detour = region_.session().detour();
    if (changed && detour.is_on() && detour.has_locked_since())
      detour.object(
          "it stored through a view under a mutex, which cannot guard writes that are held back; use accumulate or an "
          "atomic");
  }

  /// Calls visit(run, position) for short runs that cover a part of the box, with their places in bytes in the copy.
  template <class F>
  void for_each_place(const Bounds& part, F visit) const {
    const std::uint64_t most = divide_up(WriteOp::most_bytes, size_);
    const Coordinates& shape = region_.shape();
    for_each_run(shape, part, [&](std::uint64_t offset, std::uint64_t count) {
      Coordinates index{};
      for (std::uint64_t d = 4, rest = offset; d-- > 0; rest /= shape[d]) index[d] = rest % shape[d] - box_.begin[d];
      const std::uint64_t first = offset_in(extents_, index);
      for (std::uint64_t done = 0; done < count; done += most)
        visit(Run{offset + done, std::min(most, count - done)}, (first + done) * size_);
    });
  }

  Region& region_;
  Reader& reader_;
  const Bounds box_;
  Coordinates extents_{};
  const std::size_t size_;
  const bool writes_, follows_;

  Latch latch_{region_.session().link()};  // over all below
  bool is_open_ = false;
  Memory values_, twin_;
};

}  // namespace

std::shared_ptr<ArrayView> make_private_view(Region& region, Reader& reader, const Bounds& box, bool writes,
                                             bool follows) {
  return std::make_shared<PrivateView>(region, reader, box, writes, follows);
}

}  // namespace plenum::dsm
