#include "dsm/store/positions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::dsm::store {

StoredObject stored_form(const Descriptor& object) {
  const detail::ArraySpec& spec = object.spec;
  const std::size_t dimensions = object.kind == ObjectKind::array ? spec.dimensions : 0;
  return {.id = object.id,
          .path = object.path,
          .size = spec.type.size,
          .type_name = spec.type.name,
          .scalar = static_cast<std::uint64_t>(spec.type.scalar),
          .shape = {spec.shape.begin(), spec.shape.begin() + dimensions}};
}

detail::Type type_of(const StoredObject& object) {
  require(object.scalar <= static_cast<std::uint64_t>(detail::Scalar::serialised) && object.shape.size() <= 4 &&
              (object.size > 0 || object.shape.empty()),
          "an object has no such type");
  return {object.size, object.type_name, static_cast<detail::Scalar>(object.scalar)};
}

bool is_alike(const StoredObject& a, const StoredObject& b) {
  return std::tie(a.size, a.type_name, a.scalar, a.shape) == std::tie(b.size, b.type_name, b.scalar, b.shape);
}

std::string describe(const StoredObject& object) {
  const std::string type = dsm::describe(type_of(object));
  if (object.shape.empty()) return "a variable of " + type;
  return fmt::format("an array of {} with shape {}", type, object.shape);
}

Positions::Positions(Descriptor array) : array_(std::move(array)), geometry_(array_) {
  if (is_stored_by_shares(array_.spec)) shares_.emplace(array_);
}

std::uint64_t Positions::rest_of_row(const Coordinates& index) const {
  const std::size_t last = array_.spec.dimensions - 1;
  const std::vector<std::size_t>& cuts = array_.spec.cuts[last];
  const auto cut = std::ranges::upper_bound(cuts, index[last]);
  return (cut != cuts.end() ? *cut : array_.spec.shape[last]) - index[last];
}

void Positions::for_each_run(Bytes ops, Visit visit) const {
  const std::size_t size = array_.spec.type.size;
  for_each_op(ops, size, [&](const WriteOp& op, const std::byte* values) {
    geometry_.check(Run{op.offset, op.count});
    if (!shares_) return visit(op, values);
    for (std::uint32_t done = 0, count = 0; done < op.count; done += count) {
      const Coordinates index = shares_->index_at(op.offset + done);
      count = std::min<std::uint64_t>(op.count - done, rest_of_row(index));
      require(count > 0, "a write lies between an array's shares");
      visit({offset_in(array_.spec.shape, index), count, op.action},
            op.action == Action::fill ? values : values + done * size);
    }
  });
}

void Positions::append_to_log(Buffer& log, const WriteOp& run, const std::byte* values) const {
  const std::size_t size = array_.spec.type.size;
  require(lies_within(run.offset, run.count, volume({.end = array_.spec.shape})), "a write lies outside its array");
  for (std::uint64_t done = 0, count = run.count; done < run.count; done += count) {
    std::uint64_t first = run.offset;
    if (shares_) {
      const Coordinates index = index_in(array_.spec.shape, run.offset + done);
      first = shares_->offset_of(index);
      count = std::min(run.count - done, rest_of_row(index));
    }
    geometry_.for_each_piece(first, count, [&](std::uint64_t block, std::uint64_t offset, std::uint64_t length) {
      cut_into_ops(offset, Plane{1, length}, run.action, values + (done + offset - first) * size, size,
                   [&](const WriteOp& op, const std::byte* part) {
                     append_held_op(log, array_.id, geometry_.home_of(block), op, part, size);
                   });
    });
  }
}

}  // namespace plenum::dsm::store
