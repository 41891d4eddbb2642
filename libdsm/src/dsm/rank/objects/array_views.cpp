#include "dsm/rank/objects/array_views.hpp"

#include "dsm/rank/cache/pins.hpp"

namespace plenum::dsm {

/// A view is listed before it reads, so that whatever another thread writes or acquires meanwhile reaches it.
class ArrayViews::Handle final : public detail::OpenView {
 public:
  Handle(ArrayViews& views, const Bounds& box, bool writes, std::shared_ptr<void> owner)
      : owner_(std::move(owner)), views_(views), session_(views.region_.session()), box_(box), writes_(writes) {
    if (writes_) ++session_.writable_views;
  }

  void open(std::shared_ptr<ArrayView> view, bool follows_calls, bool is_live, TracedAccess& access) {
    view_ = std::move(view);
    if (follows_calls) in_array_ = views_.open_.add(view_);
    if (is_live || writes_) {
      list_ = is_live ? &session_.releases().views() : &session_.detour().views();
      in_list_ = list_->add(view_);
    }
    data = view_->open(strides, access);
  }

  ~Handle() override {
    if (view_) view_->close();
    if (in_list_) list_->remove(*in_list_);
    if (in_array_) views_.open_.remove(*in_array_);
    if (!writes_) return;
    --session_.writable_views;
    if (shows_to_others) unless_doomed(session_, [this] { views_.after_write(box_); });
  }

  bool shows_to_others = false;

 private:
  std::shared_ptr<void> owner_;
  ArrayViews& views_;
  Session& session_;
  Bounds box_;
  bool writes_;
  std::shared_ptr<ArrayView> view_;
  std::optional<SharedList<ArrayView>::Place> in_array_;
  SharedList<LiveView>* list_ = nullptr;
  std::optional<SharedList<LiveView>::Place> in_list_;
};

std::unique_ptr<detail::OpenView> ArrayViews::open(const Bounds& box, bool writes, std::shared_ptr<void> owner,
                                                   TracedAccess& access) {
  before_access(box);
  auto handle = std::make_unique<Handle>(*this, box, writes, std::move(owner));
  const bool is_diverted = region_.session().detour().is_on();
  if (!region_.is_member() || region_.is_shadowed() || (writes && is_diverted)) {
    // A diverted rank's read view is in place whenever it can be, and then cannot follow. So it never does.
    const bool follows = writes || !is_diverted;
    handle->shows_to_others = true;
    handle->open(make_private_view(region_, reader_, box, writes, follows), follows, !is_diverted, access);
    return handle;
  }
  std::vector<BlockSpan> foreign = foreign_blocks(region_, box);
  const bool has_copies = !foreign.empty();
  if (has_copies || (writes && !region_.is_whole())) {
    handle->open(make_in_place_view(region_, reader_, box, writes, std::move(foreign)), has_copies, true, access);
  } else {
    handle->data = first_element(region_, box);
    handle->strides = strides_of(region_.shape());
  }
  return handle;
}

}  // namespace plenum::dsm
