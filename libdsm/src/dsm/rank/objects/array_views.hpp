#pragma once

#include "dsm/rank/objects/private_view.hpp"

namespace plenum::dsm {

/// The views of one array that a rank has open.
class ArrayViews {
 public:
  ArrayViews(Region& region, Reader& reader)
      : region_(region), reader_(reader), open_(region.session().latch()), latch_(region.session().link()) {}

  /// The view keeps `owner` alive.
  std::unique_ptr<BackedView> open(const Bounds&, bool writes, std::shared_ptr<void> owner, TracedAccess&);

  /// Whether some are open that might make it refuse another.
  bool has_claims() {
    if (!may_be_cut_across()) return false;
    const std::scoped_lock lock(latch_);
    return !claims_.empty();
  }

  // These keep program order between the views and the rank's other calls.
  bool empty() const { return open_.empty(); }
  void before_access(const Bounds& box, bool atomic = false) const {
    open_.for_each([&](ArrayView& view) { view.before_access(box, atomic); });
  }
  void after_write(const Bounds& box, bool atomic = false) const {
    if (may_have_missed_store()) open_.for_each([&](ArrayView& view) { view.after_write(box, atomic); });
  }
  /// A view across shares is listed before it copies, so it either has the store or is found here.
  bool may_have_missed_store() const {
    if (region_.shares() != nullptr) std::atomic_thread_fence(std::memory_order_seq_cst);
    return !empty();
  }

 private:
  class Listing;
  class Handle;
  /// An open view that is private, or that a private one might overlap. No call tells of a store through a view, so two
  /// that overlap must have the same memory if either is writable.
  struct Claim {
    Bounds box;
    bool writes;
    bool is_diverted;
    std::uint64_t epoch;
    std::shared_ptr<PrivateView> memory{};  // null for the domain's
    PrivateView::Shown::iterator shown{};
    std::shared_ptr<Listing> listing{};
    bool needs_reading = false;  // memory that no open view has shown may be out of date
  };

  /// Where such an array is cut depends on the number of ranks, and what is refused must not.
  bool may_be_cut_across() const {
    return region_.descriptor().spec.home == Home::tiled && region_.descriptor().spec.dimensions > 1;
  }
  bool suits_mirror(const Bounds&) const;
  std::list<Claim>::iterator claim(const Bounds&, bool writes, bool is_one_slab);
  [[noreturn]] void refuse(const Claim& wanted, const Claim& open) const;
  const Claim* host_of(const Claim&, bool is_private) const;

  Region& region_;
  Reader& reader_;
  SharedList<ArrayView> open_;
  Latch latch_;  // over all below
  std::unique_ptr<Mirror> mirror_;
  std::list<Claim> claims_;
};

}  // namespace plenum::dsm
