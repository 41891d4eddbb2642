#include "dsm/rank/array_client.hpp"

#include <plenum/error.hpp>

namespace plenum::dsm {
namespace {

using detail::ViewMode;

Coordinates strides_of(const Coordinates& shape) {
  return {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
}

/// Closing a view waits only to pace a large write. If that is broken off the job is doomed, as the next call will say.
template <class F>
void close_view(const Session& session, F close) {
  try {
    if (session.is_open()) close();
  } catch (const RankLost&) {
  }
}

}  // namespace

/// A box of the domain's memory, across homes and copies alike.
class ArrayClient::InPlaceView final : public detail::OpenView {
 public:
  InPlaceView(ArrayClient& array, const Bounds& box, ViewMode mode, TracedAccess& access)
      : owner_(array.shared_from_this()),
        array_(array),
        box_(box),
        writes_(mode != ViewMode::read),
        pins_(array, array.foreign_blocks(box)) {
    if (!pins_.empty()) pins_.open(static_cast<message::Open::Purpose>(mode), box, access);
    data = array.element(volume(box) == 0 ? 0 : offset_in(array.shape, box.begin));
    strides = strides_of(array.shape);
    if (!pins_.empty()) entry_ = array.blockwise().viewed.insert(array.blockwise().viewed.end(), {box, writes_});
    count(1);
  }

  ~InPlaceView() override {
    if (!pins_.empty()) array_.blockwise().viewed.erase(entry_);
    count(-1);
    if (writes_ && !array_.is_whole_) close_view(array_.session_, [this] { write_back(); });
  }

 private:
  void count(int change) {
    if (!writes_) return;
    array_.writable_views_ += change;
    array_.session_.writable_views += change;
  }

  void write_back() {
    const Geometry& geometry = array_.geometry();
    geometry.for_each_span(box_, [&](BlockSpan span, int home) {
      if (array_.is_at_home(home)) return array_.mark_dirty(span);
      for_each_block({span}, [&](std::uint64_t block) {
        for_each_run(geometry.shape(), intersection(box_, geometry.box_of(block)),
                     [&](std::uint64_t offset, std::uint64_t count) {
                       array_.write_later(home, {offset, count}, array_.element(offset), Action::put);
                     });
      });
    });
    if (pins_.empty()) return;
    array_.post_queued();
    array_.session_.send(message::CloseView{array_.descriptor_.id, box_});
    array_.finish_write();
  }

  std::shared_ptr<ObjectClient> owner_;
  ArrayClient& array_;
  Bounds box_;
  bool writes_;
  Pins pins_;
  std::list<ViewedBox>::iterator entry_;
};

/// A copy of the box for this rank alone: an outsider has no memory of the array, and a task must not write to it.
class ArrayClient::PrivateView final : public detail::OpenView {
 public:
  PrivateView(ArrayClient& array, const Bounds& box, Hull hull, ViewMode mode, TracedAccess& access)
      : owner_(array.shared_from_this()),
        array_(array),
        box_(box),
        writes_(mode != ViewMode::read),
        lines_(divide_up(volume(box) * array.type.size, sizeof(Line))) {
    data = lines_.data();
    Coordinates extents{};
    for (std::size_t d = 0; d < 4; ++d) extents[d] = box.end[d] - box.begin[d];
    strides = strides_of(extents);
    if (mode != ViewMode::write) array.read_box(box, hull, static_cast<std::byte*>(data), access);
    if (!writes_) return;
    array.geometry().for_each_span(box, [&](BlockSpan, int home) {
      if (!array.is_at_home(home)) access.reaches(home);
    });
    ++array.session_.writable_views;
  }

  ~PrivateView() override {
    if (!writes_) return;
    --array_.session_.writable_views;
    close_view(array_.session_, [this] {
      TracedAccess unrecorded = array_.traced();
      array_.write_box(box_, static_cast<const std::byte*>(data), Action::put, unrecorded);
    });
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  std::shared_ptr<ObjectClient> owner_;
  ArrayClient& array_;
  Bounds box_;
  bool writes_;
  std::vector<Line> lines_;
};

std::unique_ptr<detail::OpenView> ArrayClient::view(const Bounds& box, ViewMode mode) {
  const Hull hull = checked_hull(box);
  const bool writes = mode != ViewMode::read;
  if (writes) check_write(Action::put);
  TracedAccess access = traced();
  std::unique_ptr<detail::OpenView> view;
  if (!is_member() || is_shadowed() || (writes && session_.in_tasks())) {
    view = std::make_unique<PrivateView>(*this, box, hull, mode, access);
  } else {
    settle(hull);
    view = std::make_unique<InPlaceView>(*this, box, mode, access);
  }
  const std::array kinds{trace::Kind::read, trace::Kind::write, trace::Kind::update};
  record(access, kinds[static_cast<std::size_t>(mode)], hull, volume(box));
  return view;
}

}  // namespace plenum::dsm
