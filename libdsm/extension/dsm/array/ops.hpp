#pragma once

// Writes as data: what travels to a home, and what a Diversion holds back.

#include "base/even_split.hpp"
#include "base/wire.hpp"
#include "dsm/array/arithmetic.hpp"
#include "dsm/common/job.hpp"

namespace plenum::dsm {

/// Consecutive elements, by row-major offset.
struct Run {
  std::uint64_t offset, count;
};

/// An action on a run of elements that lies in one block. Its values follow it.
struct WriteOp {
  /// Longer runs are cut, so that a huge write streams.
  static constexpr std::size_t most_bytes = std::size_t{256} << 10;

  std::uint64_t offset;
  std::uint32_t count;
  Action action;

  std::size_t value_bytes(std::size_t element_bytes) const {
    return (action == Action::fill ? 1 : count) * element_bytes;
  }
};

/// Calls visit(op, values) for the ops that make up a write within one block.
template <class F>
void cut_into_ops(Run run, Action action, const std::byte* values, std::size_t element_bytes, F visit) {
  const std::uint64_t most = run.count == 1 ? 1 : divide_up(WriteOp::most_bytes, element_bytes);
  while (run.count > 0) {
    const WriteOp op{run.offset, static_cast<std::uint32_t>(std::min(run.count, most)), action};
    visit(op, values);
    run = {run.offset + op.count, run.count - op.count};
    if (action != Action::fill) values += op.count * element_bytes;
  }
}

inline void append_op(Buffer& out, const WriteOp& op, const std::byte* values, std::size_t element_bytes) {
  const std::size_t size = op.value_bytes(element_bytes);
  std::byte* room = out.grow(sizeof op + size);
  std::memcpy(room, &op, sizeof op);
  std::memcpy(room + sizeof op, values, size);
}

/// Calls visit(op, values) for each op. It throws Corrupt at one that is not whole, but does not know where ops may
/// lie.
template <class F>
void for_each_op(Bytes ops, std::size_t element_bytes, F visit) {
  while (!ops.empty()) {
    WriteOp op{};
    unpack(ops, op);
    require(op.action <= Action::fill, "a write has no such action");
    visit(op, take(ops, op.value_bytes(element_bytes)).data());
  }
}

/// In a log of held writes, this comes before each op.
struct HeldOp {
  ObjectId object;
  int home;
  std::uint32_t bytes;  ///< of the op and its values
};

inline void append_held_op(Buffer& log, ObjectId object, int home, const WriteOp& op, const std::byte* values,
                           std::size_t element_bytes) {
  pack(log, HeldOp{object, home, static_cast<std::uint32_t>(sizeof op + op.value_bytes(element_bytes))});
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
