#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// One call's writes to a region. Each goes in place, to the queue for its home, or to the rank's diversion.
/// Action::fill takes one value.
class Writer {
 public:
  Writer(Region& region, TracedAccess& access)
      : region_(region),
        access_(access),
        in_place_(!region.session().detour().is_on()),
        lock_(region.session().latch(), std::defer_lock) {}

  /// For a run that has one home.
  void write(Run, const std::byte* values, Action);
  void write(const Bounds&, const Source& values, Action);
  /// Each value is first multiplied by `factor`.
  void write_scaled(const Bounds&, const Source& values, Action, const std::byte* factor);
  /// One value for each of `count` offsets.
  void scatter(const std::uint64_t* offsets, const std::byte* values, std::size_t count, Action);

  static constexpr std::size_t longest_scatter = Scatter::capacity;

 private:
  bool goes_in_place(int home);
  void write_later(int home, std::uint64_t offset, const Plane&, const std::byte* values, Action);
  void divert(Diversion&, int home, const WriteOp&, const std::byte* values, std::uint64_t values_stride);
  void scatter_away(std::span<const Target>, Action);
  std::byte* enqueue(int home, const WriteOp&, Hull);
  void pass_on();

  Region& region_;
  TracedAccess& access_;
  const bool in_place_;
  std::unique_lock<Latch> lock_;  // held from one op to the next
  Buffer packed_;
};

}  // namespace plenum::dsm
