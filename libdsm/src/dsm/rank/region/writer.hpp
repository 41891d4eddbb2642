#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// One call's writes to a region. Each goes in place, to the queue for its home, or to the rank's diversion.
class Writer {
 public:
  Writer(Region& region, TracedAccess& access)
      : region_(region),
        access_(access),
        in_place_(!region.session().detour().is_on()),
        lock_(region.session().latch(), std::defer_lock) {}
  ~Writer() { mark_written(); }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Action::fill takes one value.
  void write(Run run, const std::byte* values, Action action) {
    if (region_.is_whole() && in_place_)
      return perform(region_.type(), action, region_.element(run.offset), values, run.count);
    write_by_blocks(run, values, action);
  }
  /// One value for each of `count` offsets.
  void scatter(const std::uint64_t* offsets, const std::byte* values, std::size_t count, Action);

  static constexpr std::size_t longest_scatter = 128;

 private:
  void write_by_blocks(Run, const std::byte* values, Action);
  void write_later(int home, Run, const std::byte* values, Action);
  void mark_written() {
    if (lock_) lock_.unlock();
    if (written_.count > 0) region_.mark_dirty(std::exchange(written_, {}));
  }

  Region& region_;
  TracedAccess& access_;
  const bool in_place_;
  std::unique_lock<Latch> lock_;  // held from one op to the next
  BlockSpan written_{};           // in place, and not yet marked
};

}  // namespace plenum::dsm
