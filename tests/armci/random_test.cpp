// Seeded programs of every kind of transfer, against plain memory. No fence comes between a rank's transfers, so they
// must keep their order by themselves.

#include <cstring>
#include <numeric>
#include <random>

#include "fixture.hpp"

namespace plenum::test {
namespace {

constexpr int slice_bytes = 1 << 16;  // what one rank has to itself in another's share

enum class Way { get, put, accumulate };

/// The places of a transfer's rows, as offsets in the slice and in a local buffer.
struct Pattern {
  int row_bytes = 0, remote = 0, local = 0;
  std::vector<int> counts, remote_strides, local_strides;

  std::vector<std::pair<int, int>> rows() const {
    std::vector<std::pair<int, int>> rows{{remote, local}};
    for (std::size_t level = 0; level < remote_strides.size(); ++level) {
      const std::size_t inner = rows.size();
      for (int i = 1; i < counts[level + 1]; ++i) {
        for (std::size_t row = 0; row < inner; ++row)
          rows.emplace_back(rows[row].first + i * remote_strides[level], rows[row].second + i * local_strides[level]);
      }
    }
    return rows;
  }
};

class Program {
 public:
  Program(const Shared<char>& shares, unsigned seed)
      : shares_(shares), random_(seed), models_(armci_msg_nproc(), std::vector<char>(slice_bytes)) {
    for (char& byte : source_) byte = static_cast<char>(random_());
  }

  void step() {
    const int proc = below(armci_msg_nproc());
    const auto way = static_cast<Way>(below(3));
    const Pattern pattern = draw_pattern(way == Way::accumulate ? sizeof(int) : 1);
    std::vector<char> local = source_, expected = source_;
    scale_ = below(5) - 2;
    for (const auto& [remote_at, local_at] : pattern.rows())
      imitate(way, &models_[proc][remote_at], &expected[local_at], pattern.row_bytes);
    armci_hdl_t handle;
    ARMCI_INIT_HANDLE(&handle);
    armci_hdl_t* const maybe_handle = below(2) == 0 ? &handle : nullptr;
    below(3) == 0 ? as_vector(way, pattern, proc, local.data(), maybe_handle)
                  : as_strides(way, pattern, proc, local.data(), maybe_handle);
    ARMCI_Wait(&handle);
    ASSERT_TRUE(local == expected) << "way " << static_cast<int>(way) << " to rank " << proc;
  }

  void check_all() const {
    for (int proc = 0; proc < armci_msg_nproc(); ++proc) {
      std::vector<char> slice(slice_bytes);
      ARMCI_Get(slice_on(proc), slice.data(), slice_bytes, proc);
      EXPECT_TRUE(slice == models_[proc]) << "on rank " << proc;
    }
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  char* slice_on(int proc) const { return shares_.on(proc) + armci_msg_me() * slice_bytes; }

  /// Its rows do not overlap. Levels may have no gaps, a count of 1, or run backwards.
  Pattern draw_pattern(int unit) {
    const int levels = below(ARMCI_MAX_STRIDE_LEVEL + 1);
    Pattern pattern;
    pattern.row_bytes = unit * (1 + below(levels < 2 ? 1000 : 12));
    pattern.counts = {pattern.row_bytes};
    int remote_extent = pattern.row_bytes, local_extent = pattern.row_bytes;
    const auto add_level = [&](int count, int& extent, int& first, std::vector<int>& strides) {
      const int stride = extent + unit * below(3);
      strides.push_back(below(8) == 0 ? -stride : stride);
      if (strides.back() < 0) first += (count - 1) * stride;
      extent += (count - 1) * stride;
    };
    for (int level = 0; level < levels; ++level) {
      const int count = std::max(remote_extent, local_extent) > slice_bytes / 8 ? 1 : 1 + below(4);
      pattern.counts.push_back(count);
      add_level(count, remote_extent, pattern.remote, pattern.remote_strides);
      add_level(count, local_extent, pattern.local, pattern.local_strides);
    }
    pattern.remote += unit * below((slice_bytes - remote_extent) / unit + 1);
    pattern.local += below(slice_bytes - local_extent + 1);
    return pattern;
  }

  void imitate(Way way, char* remote, char* local, int bytes) const {
    if (way != Way::accumulate) {
      way == Way::get ? std::memcpy(local, remote, bytes) : std::memcpy(remote, local, bytes);
      return;
    }
    for (int at = 0; at < bytes; at += sizeof(int)) {
      unsigned sum = 0, value = 0;
      std::memcpy(&sum, remote + at, sizeof sum);
      std::memcpy(&value, local + at, sizeof value);
      sum += scale_ * value;
      std::memcpy(remote + at, &sum, sizeof sum);
    }
  }

  void as_strides(Way way, Pattern pattern, int proc, char* buffer, armci_hdl_t* handle) {
    char *remote = slice_on(proc) + pattern.remote, *local = buffer + pattern.local;
    int *far = pattern.remote_strides.data(), *near = pattern.local_strides.data(), *counts = pattern.counts.data();
    const int levels = static_cast<int>(pattern.remote_strides.size());
    if (way == Way::get) {
      handle != nullptr ? ARMCI_NbGetS(remote, far, local, near, counts, levels, proc, handle)
                        : ARMCI_GetS(remote, far, local, near, counts, levels, proc);
    } else if (way == Way::put) {
      handle != nullptr ? ARMCI_NbPutS(local, near, remote, far, counts, levels, proc, handle)
                        : ARMCI_PutS(local, near, remote, far, counts, levels, proc);
    } else {
      handle != nullptr ? ARMCI_NbAccS(ARMCI_ACC_INT, &scale_, local, near, remote, far, counts, levels, proc, handle)
                        : ARMCI_AccS(ARMCI_ACC_INT, &scale_, local, near, remote, far, counts, levels, proc);
    }
  }

  void as_vector(Way way, const Pattern& pattern, int proc, char* buffer, armci_hdl_t* handle) {
    std::vector<void*> from, to;
    for (const auto& [remote, local] : pattern.rows()) {
      from.push_back(buffer + local);
      to.push_back(slice_on(proc) + remote);
    }
    if (way == Way::get) from.swap(to);
    const int rows = static_cast<int>(from.size()), cut = below(rows);
    std::array<armci_giov_t, 2> vectors{
        {{from.data(), to.data(), pattern.row_bytes, cut}, {&from[cut], &to[cut], pattern.row_bytes, rows - cut}}};
    if (way == Way::get) {
      handle != nullptr ? ARMCI_NbGetV(vectors.data(), 2, proc, handle) : ARMCI_GetV(vectors.data(), 2, proc);
    } else if (way == Way::put) {
      handle != nullptr ? ARMCI_NbPutV(vectors.data(), 2, proc, handle) : ARMCI_PutV(vectors.data(), 2, proc);
    } else {
      handle != nullptr ? ARMCI_NbAccV(ARMCI_ACC_INT, &scale_, vectors.data(), 2, proc, handle)
                        : ARMCI_AccV(ARMCI_ACC_INT, &scale_, vectors.data(), 2, proc);
    }
  }

  const Shared<char>& shares_;
  std::mt19937 random_;
  std::vector<std::vector<char>> models_;  // of this rank's slice on each rank
  std::vector<char> source_ = std::vector<char>(slice_bytes);
  int scale_ = 1;
};

using RandomTransfers = Armci;

TEST_F(RandomTransfers, AgreeWithPlainMemory) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const Shared<char> shares(ranks * slice_bytes);
    Program program(shares, 100 * seed + me);
    for (int step = 0; step < 300 && !HasFatalFailure(); ++step) program.step();
    program.check_all();
  }
}

}  // namespace
}  // namespace plenum::test
