#pragma once

// Writes as data: what travels to a home, and what a Diversion holds back.

#include "base/even_split.hpp"
#include "base/wire.hpp"
#include "dsm/array/arithmetic.hpp"
#include "dsm/common/job.hpp"

namespace plenum::dsm {

/// Consecutive elements, by their offset in the array's storage.
struct Run {
  std::uint64_t offset, count;
};

/// An action on elements that have one home: `rows` runs of `count`. Its values follow it, with no gaps. A scattered
/// one is followed by `count` pairs of an offset and a value.
struct WriteOp {
  /// Larger writes are cut, so that a huge one streams.
  static constexpr std::size_t most_bytes = std::size_t{256} << 10;
  static constexpr std::uint64_t most_rows = 0xffff;

  std::uint64_t offset;
  std::uint32_t count;
  Action action;
  std::uint8_t is_scattered = 0;
  std::uint16_t rows = 1;
  std::uint64_t stride = 0;  ///< from one row to the next; it travels only if there are several

  std::size_t head_bytes() const { return rows > 1 ? sizeof(WriteOp) : offsetof(WriteOp, stride); }
  std::size_t value_bytes(std::size_t element_bytes) const {
    if (is_scattered != 0) return count * (sizeof offset + element_bytes);
    return (action == Action::fill ? 1 : std::size_t{count} * rows) * element_bytes;
  }
  /// From its values to its elements.
  Plane plane() const { return {rows, count, stride, count}; }
  friend bool operator==(const WriteOp&, const WriteOp&) = default;
};

/// Calls visit(op, values) for the ops that make up a write of rows. The values of each op's rows are still as far
/// apart as the plane says.
template <class F>
void cut_into_ops(std::uint64_t offset, const Plane& plane, Action action, const std::byte* values,
                  std::size_t element_bytes, F visit) {
  const std::size_t value_step = action == Action::fill ? 0 : element_bytes;
  const bool fits = plane.rows * plane.length * element_bytes <= WriteOp::most_bytes;
  const std::uint64_t length =
      fits ? plane.length : std::min(plane.length, divide_up(WriteOp::most_bytes, element_bytes));
  const std::uint64_t rows =
      std::min(WriteOp::most_rows, fits ? plane.rows : divide_up(WriteOp::most_bytes, length * element_bytes));
  for (std::uint64_t row = 0; row < plane.rows; row += rows) {
    for (std::uint64_t at = 0; at < plane.length; at += length) {
      WriteOp op{offset + row * plane.to_stride + at, static_cast<std::uint32_t>(std::min(length, plane.length - at)),
                 action};
      op.rows = static_cast<std::uint16_t>(std::min(rows, plane.rows - row));
      if (op.rows > 1) op.stride = plane.to_stride;
      visit(op, values + (row * plane.from_stride + at) * value_step);
    }
  }
}

/// Appends an op, and returns the room for its values.
inline std::byte* append_op(Buffer& out, const WriteOp& op, std::size_t element_bytes) {
  std::byte* room = out.grow(op.head_bytes() + op.value_bytes(element_bytes));
  op.rows > 1 ? std::memcpy(room, &op, sizeof op) : std::memcpy(room, &op, offsetof(WriteOp, stride));
  return room + op.head_bytes();
}
inline void append_op(Buffer& out, const WriteOp& op, const std::byte* values, std::size_t element_bytes) {
  copy_element(append_op(out, op, element_bytes), values, op.value_bytes(element_bytes));
}

/// Reads an op from the front of `ops`, and leaves its values there. Throws Corrupt.
inline WriteOp take_op(Bytes& ops) {
  WriteOp op{};
  std::memcpy(static_cast<void*>(&op), take(ops, offsetof(WriteOp, stride)).data(), offsetof(WriteOp, stride));
  require(op.action <= Action::fill && op.rows > 0 && op.count > 0, "a write has no such action, or no elements");
  if (op.rows > 1) unpack(ops, op.stride);
  return op;
}

/// Calls visit(op, values) for each op. It throws Corrupt at one that is not whole, but does not know where ops may
/// lie.
template <class F>
void for_each_whole_op(Bytes ops, std::size_t element_bytes, F visit) {
  while (!ops.empty()) {
    const WriteOp op = take_op(ops);
    std::size_t bytes = 0;
    require(!__builtin_mul_overflow(std::size_t{op.count} * op.rows, element_bytes, &bytes), "a write is too long");
    visit(op, take(ops, op.value_bytes(element_bytes)).data());
  }
}

/// Calls visit(op, values) for ops of one run each that come to the same.
template <class F>
void for_each_run(const WriteOp& op, const std::byte* values, std::size_t element_bytes, F visit) {
  if (op.is_scattered != 0) {
    for (std::uint32_t i = 0; i < op.count; ++i, values += sizeof op.offset + element_bytes)
      visit(WriteOp{word_of(values, sizeof op.offset), 1, op.action}, values + sizeof op.offset);
    return;
  }
  const std::size_t step = op.action == Action::fill ? 0 : op.count * element_bytes;
  for (std::uint64_t row = 0; row < op.rows; ++row)
    visit(WriteOp{op.offset + row * op.stride, op.count, op.action}, values + row * step);
}

/// Like for_each_whole_op(), but a run at a time.
template <class F>
void for_each_op(Bytes ops, std::size_t element_bytes, F visit) {
  for_each_whole_op(ops, element_bytes, [&](const WriteOp& op, const std::byte* values) {
    for_each_run(op, values, element_bytes, visit);
  });
}

/// In a log of held writes, this comes before each op.
struct HeldOp {
  ObjectId object;
  int home;
  std::uint32_t bytes;  ///< of the op and its values
};

inline void append_held_op(Buffer& log, ObjectId object, int home, const WriteOp& op, const std::byte* values,
                           std::size_t element_bytes) {
  pack(log, HeldOp{object, home, static_cast<std::uint32_t>(op.head_bytes() + op.value_bytes(element_bytes))});
  append_op(log, op, values, element_bytes);
}

/// Calls visit(held, op) for each entry of such a log.
template <class F>
void for_each_held_op(Bytes log, F visit) {
  while (!log.empty()) {
    HeldOp held{};
    unpack(log, held);
    visit(held, take(log, held.bytes));
  }
}

}  // namespace plenum::dsm
