#include "dsm/rank/objects/watched_views.hpp"

#include "dsm/array/changes.hpp"

namespace plenum::dsm {

class WatchedViews::Handle final : public BackedView {
 public:
  Handle(std::unique_ptr<BackedView> real, std::shared_ptr<WatchedViews> watcher, std::list<View>::iterator view)
      : real_(std::move(real)), watcher_(std::move(watcher)), view_(view) {
    data = view->alias ? view->alias->data() : view->canvas->shown() + view->offset;
    strides = view->strides;
    keeper = std::make_shared<Keepers>(Keepers{real_->keeper, view->canvas, view->alias});
  }
  ~Handle() override { watcher_->close(view_); }

 private:
  using Keepers = std::array<std::shared_ptr<void>, 3>;

  std::unique_ptr<BackedView> real_;
  std::shared_ptr<WatchedViews> watcher_;
  std::list<View>::iterator view_;
};

std::shared_ptr<Canvas> WatchedViews::canvas_for(const BackedView& real) {
  // A process cannot keep a mapping for each of many small arrays.
  constexpr std::size_t least_kept_bytes = std::size_t{64} << 10;
  const bool is_private = !real.private_memory.empty();
  const std::span memory =
      is_private ? real.private_memory : std::span(region_.element(0), region_.size() * region_.type().size);
  if (!is_private && kept_) return kept_;
  const auto other = std::ranges::find(views_, memory.data(), [](const View& view) { return view.canvas->real(); });
  if (other != views_.end()) return other->canvas;
  auto canvas = std::make_shared<Canvas>(memory, is_private);
  if (!is_private && memory.size() >= least_kept_bytes) kept_ = canvas;
  return canvas;
}

std::unique_ptr<detail::OpenView> WatchedViews::watch(std::unique_ptr<BackedView> real, const Bounds& box,
                                                      bool writes) {
  const std::uint32_t site = session_.recorder().site();
  std::shared_ptr<Canvas> canvas = canvas_for(*real);
  const auto offset = static_cast<std::uint64_t>(static_cast<std::byte*>(real->data) - canvas->real());
  View view{box, writes, std::move(canvas), offset, real->strides, session_.threads().current().serial, site};
  if (!writes && !view.canvas->is_private()) {
    const std::uint64_t bytes = (distance(box.begin, last_index(box), view.strides) + 1) * region_.type().size;
    view.alias = std::make_shared<Mapping>(std::span(view.canvas->shown() + offset, bytes));
  }
  take_changes_in(view, box);
  if (views_.empty()) listing_ = session_.releases().watched().add(shared_from_this());
  // Writable ones come first, so that what a read view then finds changed is nobody's but its own.
  const auto place = views_.insert(writes ? views_.begin() : views_.end(), std::move(view));
  return std::make_unique<Handle>(std::move(real), shared_from_this(), place);
}

void WatchedViews::close(std::list<View>::iterator view) {
  const auto lock = session_.releases().hold_watch();
  const auto shares_stores = [&](const View& other) {
    return other.writes && &other != &*view && overlap(other.box, view->box);
  };
  pass_stores_on(view->box, std::ranges::any_of(views_, shares_stores) ? nullptr : &*view);
  record_loads(*view, true);
  views_.erase(view);
  if (views_.empty()) session_.releases().watched().remove(*listing_);
}

void WatchedViews::before_access(const Bounds& box) { pass_stores_on(box, nullptr); }

void WatchedViews::after_write(const Bounds& box) {
  for (const View& view : views_) take_changes_in(view, box);
}

void WatchedViews::publish() {
  if (!views_.empty()) pass_stores_on({.end = region_.shape()}, nullptr);
  for (View& view : views_) {
    record_loads(view, false);
    view.has_seen_release = true;
  }
}

/// Calls visit(bytes into the canvas, position in row-major order, count).
template <class F>
void WatchedViews::for_each_row_in(const View& view, const Bounds& part, F visit) const {
  const Bounds box = intersection(view.box, part);
  if (volume(box) == 0) return;
  const std::size_t size = region_.type().size;
  const std::uint64_t start = view.offset + distance(view.box.begin, box.begin, view.strides) * size;
  const std::uint64_t first = offset_in(region_.shape(), box.begin);
  for_each_row(extents_of(box), view.strides, strides_of(region_.shape()),
               [&](std::uint64_t at, std::uint64_t position, std::uint64_t count) {
                 visit(start + at * size, first + position, count);
               });
}

void WatchedViews::pass_stores_on(const Bounds& part, const View* closing) {
  for (const View& view : views_) {
    const Canvas& canvas = *view.canvas;
    const std::size_t size = region_.type().size;
    const trace::Use use = view.writes ? trace::Use::view_store : trace::Use::stray_store;
    for_each_row_in(view, part, [&](std::uint64_t at, std::uint64_t position, std::uint64_t count) {
      take_changes(canvas.shown() + at, canvas.twin() + at, count, size,
                   [&](std::uint64_t first, std::uint64_t length) {
                     const std::uint64_t from = at + first * size;
                     if (!canvas.is_private()) std::memcpy(canvas.real() + from, canvas.twin() + from, length * size);
                     record(view, use, &view == closing, {position + first, position + first + length});
                   });
    });
  }
}

void WatchedViews::take_changes_in(const View& view, const Bounds& part) {
  const Canvas& canvas = *view.canvas;
  const std::size_t size = region_.type().size;
  for_each_row_in(view, part, [&](std::uint64_t at, std::uint64_t, std::uint64_t count) {
    if (!canvas.is_private())
      return merge_changes(canvas.real() + at, canvas.shown() + at, canvas.twin() + at, count, size);
    const Unwatched pass{};
    std::memcpy(canvas.twin() + at, canvas.real() + at, count * size);
  });
}

/// A read view that closes before any release was opened for use at once. Of any other, only its pages can tell.
void WatchedViews::record_loads(const View& view, bool closes) {
  if (view.writes) return;
  const Hull box = hull_of(region_.shape(), view.box);
  if ((closes && !view.has_seen_release) || (view.alias && view.alias->take_use())) {
    record(view, trace::Use::view_load, closes, box);
  } else if (closes && !view.alias) {
    record(view, trace::Use::unseen_loads, closes, box);
  }
}

/// Whichever threads used a view did so before it closed.
void WatchedViews::record(const View& view, trace::Use use, bool closes, Hull elements) {
  trace::Recorder& recorder = session_.recorder();
  if (!recorder.attached()) return;
  const bool is_opener = session_.threads().current().serial == view.thread;
  const std::size_t size = region_.type().size;
  recorder.touch(handle_, static_cast<std::int32_t>(use) + (closes && is_opener ? 0 : trace::by_any_thread),
                 is_opener ? view.site : recorder.site(), elements.begin * size,
                 (elements.end - elements.begin) * size);
}

}  // namespace plenum::dsm
