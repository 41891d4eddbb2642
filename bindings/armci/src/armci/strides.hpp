#pragma once

#include "dsm/port/window.hpp"

#include <armci.h>

namespace plenum::armci {

/// The shape of a strided transfer, checked, and with as few levels as can describe it.
class Strides {
 public:
  explicit Strides(int bytes) : Strides(nullptr, nullptr, &bytes, 0) {}
  Strides(const int* remote, const int* local, const int* count, int levels);

  bool is_empty() const { return row_bytes_ == 0; }
  /// The remote bytes lie within extent() bytes, which begin lowest() from the address that was given.
  std::int64_t lowest() const { return lowest_; }
  std::uint64_t extent() const { return highest_ - lowest_ + row_bytes_; }
  /// Throws UsageError unless every row has whole elements.
  void check_elements(std::size_t size) const;

  bool is_one_part() const { return levels_in_a_part() == depth_; }
  /// Calls visit(rows, local) for each part that a Window can take, in order.
  template <class F>
  void for_each_part(std::uint64_t offset, std::byte* local, F visit) const {
    dsm::Window::Rows rows{.bytes = row_bytes_};
    const int inner = levels_in_a_part();
    for (int i = 0; i < inner; ++i) {
      rows.counts[i] = levels_[i].count;
      rows.strides[i] = levels_[i].remote;
      rows.local_strides[i] = levels_[i].local;
    }
    walk(depth_, inner, offset, local, [&](std::uint64_t part_offset, std::byte* part_local) {
      rows.offset = part_offset;
      visit(rows, part_local);
    });
  }
  /// Calls visit(local, bytes) for each row, in order.
  template <class F>
  void for_each_local_row(std::byte* local, F visit) const {
    walk(depth_, 0, 0, local, [&](std::uint64_t, std::byte* row) { visit(row, row_bytes_); });
  }

 private:
  struct Level {
    std::int64_t count, remote, local;
  };

  /// A part's remote rows rise, and do not overlap.
  int levels_in_a_part() const {
    constexpr int most = std::tuple_size_v<decltype(dsm::Window::Rows::counts)>;
    int inner = 0;
    for (auto extent = static_cast<std::int64_t>(row_bytes_); inner < std::min(depth_, most); ++inner) {
      const Level& level = levels_[inner];
      if (level.remote < extent || level.local < 0) break;
      extent += (level.count - 1) * level.remote;
    }
    return inner;
  }

  template <class F>
  void walk(int depth, int inner, std::uint64_t offset, std::byte* local, const F& visit) const {
    if (depth == inner) return visit(offset, local);
    const Level& level = levels_[depth - 1];
    for (std::int64_t i = 0; i < level.count; ++i)
      walk(depth - 1, inner, offset + i * level.remote, local + i * level.local, visit);
  }

  std::uint64_t row_bytes_ = 0;
  std::int64_t lowest_ = 0, highest_ = 0;
  int depth_ = 0;
  std::array<Level, ARMCI_MAX_STRIDE_LEVEL> levels_;
};

}  // namespace plenum::armci
