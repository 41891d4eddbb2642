#include "dsm/server/twins.hpp"

#include "dsm/array/changes.hpp"

namespace plenum::dsm {

template <class F>
void Twins::for_each_place(std::uint64_t block, F visit) const {
  std::size_t position = 0;
  for_each_run(site_.geometry.shape(), site_.geometry.box_of(block), [&](std::uint64_t offset, std::uint64_t count) {
    visit(offset, count, std::exchange(position, position + count * site_.type.size));
  });
}

void Twins::open(std::uint64_t block) {
  Twin& twin = twins_[block];
  if (twin.views++ > 0) return;
  ++site_.words[block];
  site_.copy_out({{block, 1}}, twin.values.grow(site_.geometry.bytes_of(block)));
}

void Twins::close(std::uint64_t block) {
  if (--twins_.at(block).views > 0) return;
  twins_.erase(block);
  --site_.words[block];
}

void Twins::apply_to(std::byte* block_values, std::uint64_t block, const WriteOp& op, const std::byte* values) const {
  const Coordinates& shape = site_.geometry.shape();
  const Bounds box = site_.geometry.box_of(block);
  std::uint64_t position = 0, weight = 1, rest = op.offset;
  for (std::size_t d = 4; d-- > 0;) {
    position += (rest % shape[d] - box.begin[d]) * weight;
    weight *= box.end[d] - box.begin[d];
    rest /= shape[d];
  }
  perform(site_.type, op.action, block_values + position * site_.type.size, values, op.count);
}

void Twins::apply(std::uint64_t block, const WriteOp& op, const std::byte* values) {
  perform(site_.type, op.action, site_.element(op.offset), values, op.count);
  if (const Twin* twin = find_in(twins_, block)) apply_to(twin->values.data(), block, op, values);
}

void Twins::take_stores(std::uint64_t block, Buffer& ops) {
  const std::size_t size = site_.type.size;
  if (!twins_.contains(block)) return;  // another thread has closed the view
  std::byte* const twin = twins_.at(block).values.data();
  for_each_place(block, [&](std::uint64_t offset, std::uint64_t count, std::size_t position) {
    take_changes(site_.element(offset), twin + position, count, size, [&](std::uint64_t first, std::uint64_t length) {
      cut_into_ops(offset + first, {1, length}, Action::put, twin + position + first * size, size,
                   [&](const WriteOp& op, const std::byte* values) { append_op(ops, op, values, size); });
    });
  });
}

void Twins::refresh(std::uint64_t block, Bytes& contents, Bytes unseen) {
  const std::size_t size = site_.type.size;
  Bytes fresh = take(contents, site_.geometry.bytes_of(block));

  Buffer patched;
  if (!unseen.empty()) {
    patched.assign(fresh);
    for_each_op(unseen, size,
                [&](const WriteOp& op, const std::byte* values) { apply_to(patched.data(), block, op, values); });
    fresh = patched;
  }

  const Twin* twin = find_in(twins_, block);
  const Unwatched pass{};
  for_each_place(block, [&](std::uint64_t offset, std::uint64_t count, std::size_t position) {
    if (twin != nullptr) {
      merge_changes(&fresh[position], site_.element(offset), twin->values.data() + position, count, size);
    } else {
      std::memcpy(site_.element(offset), &fresh[position], count * size);
    }
  });
}

}  // namespace plenum::dsm
