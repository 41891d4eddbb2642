#include "dsm/rank/objects/array_views.hpp"

#include "dsm/rank/cache/pins.hpp"

#include <fmt/format.h>

namespace plenum::dsm {

/// A view is listed before it reads, so that whatever another thread writes or acquires meanwhile reaches it.
class ArrayViews::Listing {
 public:
  Listing(ArrayViews& views, std::shared_ptr<ArrayView> view, bool follows_calls)
      : views_(views), session_(views.region_.session()), view_(std::move(view)) {
    if (follows_calls) in_array_ = views_.open_.add(view_);
    in_releases_ = session_.releases().views().add(view_);
  }
  ~Listing() {
    view_->close();
    session_.releases().views().remove(in_releases_);
    if (in_array_) views_.open_.remove(*in_array_);
  }
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

 private:
  ArrayViews& views_;
  Session& session_;
  std::shared_ptr<ArrayView> view_;
  std::optional<SharedList<ArrayView>::Place> in_array_;
  SharedList<LiveView>::Place in_releases_;
};

class ArrayViews::Handle final : public BackedView {
 public:
  Handle(ArrayViews& views, bool writes, std::shared_ptr<void> owner)
      : owner_(std::move(owner)), views_(views), session_(views.region_.session()), writes_(writes) {
    if (writes_) ++session_.writable_views;
  }

  void open(const Bounds& box, TracedAccess& access) {
    Region& region = views_.region_;
    if (volume(box) == 0) return show({region.element(0), strides_of(region.shape())});
    const std::optional<Slab> slab = region.slab_of(box);
    if (!region.is_member() || views_.may_be_cut_across() || session_.detour().is_on()) {
      claim_ = views_.claim(box, writes_, slab.has_value());
      if (const auto& memory = (*claim_)->memory) return open_within(memory, box, access);
    }
    std::vector<BlockSpan> foreign = foreign_blocks(region, box);
    const bool has_copies = !foreign.empty();
    if (!has_copies && (!writes_ || region.is_whole())) return show({region.element(slab->offset), slab->strides});
    const auto view = make_in_place_view(region, views_.reader_, box, *slab, writes_, std::move(foreign));
    listing_.emplace(views_, view, has_copies);
    show(view->open(access));
  }

  ~Handle() override {
    listing_.reset();
    if (claim_) give_up_claim();
    if (writes_) --session_.writable_views;
  }

 private:
  void show(const Destination& values) { std::tie(data, strides) = std::tuple(values.data, values.strides); }

  void open_within(const std::shared_ptr<PrivateView>& memory, const Bounds& box, TracedAccess& access) {
    show(memory->open(access).moved(memory->box().begin, box.begin, views_.region_.type().size));
    private_memory = memory->copy();
    keeper = memory;
    if ((*claim_)->needs_reading) memory->after_write(box, false);
    if (!writes_) return;
    twin_ = memory->add_twin(box, access);
    if (session_.detour().is_on()) in_detour_ = session_.detour().views().add(memory);
  }

  void give_up_claim() {
    const std::scoped_lock lock(views_.latch_);
    const Claim& claim = **claim_;
    if (twin_) claim.memory->close_twin(*twin_, claim.listing.use_count() == 1);
    if (claim.memory) claim.memory->hide(claim.shown);
    if (in_detour_) session_.detour().views().remove(*in_detour_);
    views_.claims_.erase(*claim_);
  }

  std::shared_ptr<void> owner_;
  ArrayViews& views_;
  Session& session_;
  const bool writes_;
  std::optional<Listing> listing_;  // if it is in place
  std::optional<std::list<Claim>::iterator> claim_;
  std::optional<PrivateView::Twins::iterator> twin_;
  std::optional<SharedList<LiveView>::Place> in_detour_;
};

void ArrayViews::refuse(const Claim& wanted, const Claim& open) const {
  const std::size_t dimensions = region_.descriptor().spec.dimensions;
  const char* diversion = region_.session().detour().name();
  region_.session().misuse(
      describe(region_.descriptor()),
      fmt::format("a view from {} up to {} overlaps the open one from {} up to {}, but {} they might not show each "
                  "other's stores; first open one that covers both, or close one",
                  describe(wanted.box.begin, dimensions), describe(wanted.box.end, dimensions),
                  describe(open.box.begin, dimensions), describe(open.box.end, dimensions),
                  diversion != nullptr  ? fmt::format("in {}", diversion)
                  : region_.is_member() ? "in an array with tiles or cuts"
                                        : "outside the array's group"));
}

/// The open view whose memory a new one is to share, if any. One from before a run shows only what is committed.
const ArrayViews::Claim* ArrayViews::host_of(const Claim& wanted, bool is_private) const {
  const auto conflicts = [&](const Claim& open) {
    return (wanted.writes || open.writes) && overlap(open.box, wanted.box) && (open.is_diverted || !wanted.is_diverted);
  };
  const auto has_room = [&](const Claim& open) { return open.memory && contains(open.memory->box(), wanted.box); };
  auto host = std::ranges::find_if(claims_, [&](const Claim& open) { return has_room(open) && conflicts(open); });
  if (host == claims_.end() && is_private) {
    host = std::ranges::find_if(claims_, [&](const Claim& open) {
      return open.epoch == wanted.epoch && has_room(open) && contains(open.box, wanted.box);
    });
  }
  const bool is_hosted = host != claims_.end();
  const bool is_covered =
      std::ranges::any_of(claims_, [&](const Claim& open) { return contains(open.box, wanted.box); });
  for (const Claim& open : claims_) {
    if (!conflicts(open)) continue;
    if (is_hosted ? open.memory != host->memory : open.memory || is_private || !is_covered) refuse(wanted, open);
  }
  return is_hosted ? &*host : nullptr;
}

/// A small copy costs less than the page faults of a write to the mirror, but the array may only ever be read. A
/// process cannot have a second mapping of each of many small arrays. An exact trace would take changes under the
/// mirror for the program's stores.
bool ArrayViews::suits_mirror(const Bounds& box) const {
  constexpr std::uint64_t most_copied_bytes = std::uint64_t{64} << 10, small_array_bytes = std::uint64_t{1} << 20;
  const std::size_t size = region_.type().size;
  if (region_.session().is_exact()) return false;
  return volume(box) * size > most_copied_bytes ||
         (!region_.was_ever_shadowed() && region_.size() * size > small_array_bytes);
}

std::list<ArrayViews::Claim>::iterator ArrayViews::claim(const Bounds& box, bool writes, bool is_one_slab) {
  const Detour& detour = region_.session().detour();
  const bool is_shared = region_.is_member() && is_one_slab, is_private = !is_shared || detour.is_on();
  Claim wanted{box, writes, detour.is_on(), detour.epoch()};
  const std::scoped_lock lock(latch_);
  if (const Claim* host = host_of(wanted, is_private)) {
    std::tie(wanted.memory, wanted.listing) = std::tie(host->memory, host->listing);
    wanted.needs_reading = host->needs_reading || host->epoch != wanted.epoch || !contains(host->box, box);
  } else if (is_private) {
    const bool is_mirrored = is_shared && !writes && suits_mirror(box);
    if (is_mirrored && !mirror_) mirror_ = std::make_unique<Mirror>(region_);
    wanted.memory = std::make_shared<PrivateView>(region_, reader_, box, is_mirrored ? mirror_.get() : nullptr);
    wanted.listing = std::make_shared<Listing>(*this, wanted.memory, true);
  }
  if (wanted.memory) wanted.shown = wanted.memory->show(box);
  return claims_.insert(claims_.end(), std::move(wanted));
}

std::unique_ptr<BackedView> ArrayViews::open(const Bounds& box, bool writes, std::shared_ptr<void> owner,
                                             TracedAccess& access) {
  before_access(box);
  auto handle = std::make_unique<Handle>(*this, writes, std::move(owner));
  handle->open(box, access);
  return handle;
}

}  // namespace plenum::dsm
