#include "dsm/rank/shadow.hpp"

#include "dsm/array/ops.hpp"

namespace plenum::dsm {

void Shadow::catch_up(const HeldWrites& held, HeldIndex& index, ReadRun read_shared) {
  if (std::exchange(serial_, held.serial) != held.serial) {
    tiles_ = decltype(tiles_)();  // clearing would take each later task as long as the largest one's table
    replayed_ = 0;
  }
  const std::size_t size = type_.size;
  Buffer result;
  const auto replay = [&](const WriteOp& op, const std::byte* values) {
    const Run run{op.offset, op.count};
    result.clear();
    result.grow(run.count * size);
    if (op.action < Action::put) {
      read_shared(run, result.data());
      overlay(run, result.data());
    }
    perform(type_, op.action, result.data(), values, run.count);
    for (std::uint64_t done = 0; done < run.count;) {
      const std::uint64_t first = (run.offset + done) % width_, count = std::min(width_ - first, run.count - done);
      Tile& tile = tiles_[(run.offset + done) / width_];
      tile.values.resize(width_ * size);
      std::memcpy(&tile.values[first * size], result.data() + done * size, count * size);
      tile.written |= ~0ULL >> (64 - count) << first;
      done += count;
    }
  };
  const auto& ops = index.ops_of(object_, held);
  for (const auto [offset, bytes] : std::span(ops).subspan(std::exchange(replayed_, ops.size()))) {
    for_each_op(Bytes(held.log).subspan(offset, bytes), size, replay);
  }
}

void Shadow::overlay(Run run, std::byte* values) const {
  const std::size_t size = type_.size;
  for (std::uint64_t done = 0; done < run.count;) {
    const std::uint64_t first = (run.offset + done) % width_, count = std::min(width_ - first, run.count - done);
    if (const auto tile = tiles_.find((run.offset + done) / width_); tile != tiles_.end()) {
      for (std::uint64_t i = 0; i < count; ++i) {
        if ((tile->second.written >> (first + i) & 1) == 0) continue;
        std::memcpy(values + (done + i) * size, &tile->second.values[(first + i) * size], size);
      }
    }
    done += count;
  }
}

}  // namespace plenum::dsm
