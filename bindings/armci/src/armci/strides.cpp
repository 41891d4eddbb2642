#include "armci/strides.hpp"

#include "armci/refuse.hpp"

namespace plenum::armci {

Strides::Strides(const int* remote, const int* local, const int* count, int levels) {
  constexpr std::int64_t beyond_memory = std::int64_t{1} << 56;  // and eight of these do not overflow
  if (levels < 0 || levels > ARMCI_MAX_STRIDE_LEVEL)
    refuse("there are {} stride levels, but there can be 0 to {}", levels, ARMCI_MAX_STRIDE_LEVEL);
  check_count("the number of bytes", given("the list of counts", count)[0]);
  row_bytes_ = count[0];
  for (int i = 0; i < levels; ++i) {
    if (count[i + 1] < 0) refuse("count[{}] is {}, but cannot be negative", i + 1, count[i + 1]);
    if (count[i + 1] == 0) row_bytes_ = 0;
    if (count[i + 1] <= 1) continue;
    const Level level{count[i + 1], given("a list of strides", remote)[i], given("a list of strides", local)[i]};
    if (depth_ == 0 && level.remote == level.local && level.remote == static_cast<std::int64_t>(row_bytes_)) {
      row_bytes_ *= level.count;
      continue;
    }
    levels_[depth_++] = level;
    const std::int64_t reach = std::clamp((level.count - 1) * level.remote, -beyond_memory, beyond_memory);
    (reach < 0 ? lowest_ : highest_) += reach;
  }
}

void Strides::check_elements(std::size_t size) const {
  if (row_bytes_ % size != 0) refuse("{} bytes are no whole number of elements of {} bytes", row_bytes_, size);
}

}  // namespace plenum::armci
