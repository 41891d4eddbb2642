#include "dsm/rank/cache/pins.hpp"
#include "dsm/rank/objects/array_view.hpp"

namespace plenum::dsm {
namespace {

/// Once it has closed, the array may be gone.
class InPlaceView final : public ArrayView {
 public:
  InPlaceView(Region& region, Reader& reader, const Bounds& box, const Slab& slab, bool writes,
              std::vector<BlockSpan> foreign)
      : region_(region), reader_(reader), box_(box), slab_(slab), writes_(writes), foreign_(std::move(foreign)) {}

  Destination open(TracedAccess& access) override {
    const std::scoped_lock lock(latch_);
    changes_ = *region_.fast().changes;
    pins_.emplace(region_, std::move(foreign_));
    if (!pins_->empty()) {
      region_.settle(slab_.hull());
      pins_->open(writes_ ? message::Open::update : message::Open::read, access);
      if (writes_) ++reader_.views_storing_to_copies;
    }
    is_open_ = true;
    return {region_.element(slab_.offset), slab_.strides};
  }

  void close() override {
    const std::scoped_lock lock(latch_);
    if (std::exchange(is_open_, false) && writes_) {
      write_back(true);
      if (!pins_->empty()) --reader_.views_storing_to_copies;
    }
    pins_.reset();
  }

  void publish() override {
    if (!writes_) return;
    const std::scoped_lock lock(latch_);
    if (is_open_) write_back(false);
  }

  void refresh() override {
    const std::scoped_lock lock(latch_);
    if (!is_open_) return;
    const std::uint64_t changes = *region_.fast().changes;
    if (changes == changes_) return;
    TracedAccess unrecorded = region_.traced();
    pins_->open(message::Open::read, unrecorded);
    changes_ = changes;
  }

  void before_access(const Bounds& box, bool atomic) override {
    if (!atomic || !writes_ || !overlap(box_, box)) return;
    const std::scoped_lock lock(latch_);
    if (!is_open_) return;
    if (auto blocks = foreign_blocks(region_, box); !blocks.empty())
      region_.session().line().post(message::WriteBack{region_.descriptor().id, false, std::move(blocks)});
  }

  /// The server applies ops to the copy, and an atomic at another home invalidates it.
  void after_write(const Bounds& box, bool atomic) override {
    if (!overlap(box_, box)) return;
    const std::scoped_lock lock(latch_);
    if (!is_open_) return;
    region_.settle(slab_.hull());
    if (!atomic) return;
    TracedAccess unrecorded = region_.traced();
    Pins(region_, foreign_blocks(region_, box)).open(message::Open::read, unrecorded);
  }

 private:
  void write_back(bool closes) {
    Session& session = region_.session();
    unless_doomed(session, [&] {
      const Geometry& geometry = region_.geometry();
      region_.for_each_part(box_, [&](const Bounds& part, const Slab& slab, int home) {
        if (region_.is_at_home(home)) region_.mark_dirty(part, slab);
      });
      if (pins_->empty()) return;
      message::WriteBack batch{region_.descriptor().id, closes, {}};
      std::uint64_t bytes = 0;
      const auto send = [&] {
        session.line().send(batch);
        batch.blocks.clear();
        session.releases().count_writes(std::exchange(bytes, 0));
        session.releases().pace();
      };
      for_each_block(pins_->blocks(), [&](std::uint64_t block) {
        add_block(batch.blocks, block);
        if ((bytes += geometry.largest_block_bytes()) >= 4 * WriteOp::most_bytes) send();
      });
      if (bytes > 0) send();
      // Until the server has passed the stores on, a read around the copies would miss them.
      if (closes) region_.unsettle(slab_.hull());
    });
  }

  Region& region_;
  Reader& reader_;
  const Bounds box_;
  const Slab slab_;
  const bool writes_;
  std::vector<BlockSpan> foreign_;

  Latch latch_{region_.session().link()};  // over all below
  bool is_open_ = false;
  std::optional<Pins> pins_;
  std::uint64_t changes_ = 0;  // the array's, when the copies were last made valid
};

}  // namespace

std::shared_ptr<ArrayView> make_in_place_view(Region& region, Reader& reader, const Bounds& box, const Slab& slab,
                                              bool writes, std::vector<BlockSpan> foreign) {
  return std::make_shared<InPlaceView>(region, reader, box, slab, writes, std::move(foreign));
}

}  // namespace plenum::dsm
