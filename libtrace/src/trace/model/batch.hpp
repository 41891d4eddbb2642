#pragma once

#include <cstdint>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/model/format.hpp"
#include "trace/model/summary.hpp"
#include "trace/model/wire.hpp"

namespace plenum::trace {

/// What a source has learnt since its previous batch. It passes from collector to store, from relay to manager, and
/// into the journal. The objects that a source's batches list take their numbers from an ObjectNumbers, in order.
struct Batch {
  std::vector<ObjectInfo> objects;
  std::vector<RankInfo> ranks;  // those that changed
  std::vector<Total> totals;    // of all its events, whether or not they are among the rows
  std::uint64_t dropped = 0;
  std::int64_t end_ns = 0;
  EventTable rows;
  std::vector<std::uint32_t> retired;  // objects that no later batch refers to; a journal has none

  bool empty() const { return objects.empty() && ranks.empty() && totals.empty() && retired.empty() && dropped == 0; }
  /// Keeps the rows' memory.
  void clear();

  bool operator==(const Batch&) const = default;
};

/// Counts from 1, but first hands out again the numbers that earlier batches retired.
class ObjectNumbers {
 public:
  std::uint32_t take() {
    if (free_.empty()) return ++highest_;
    const std::uint32_t number = free_.back();
    free_.pop_back();
    return number;
  }
  void end_batch(const Batch& batch) { free_.insert(free_.end(), batch.retired.begin(), batch.retired.end()); }

 private:
  std::uint32_t highest_ = 0;
  std::vector<std::uint32_t> free_;
};

/// The most rows that a batch may hold.
inline constexpr std::size_t max_batch_rows = std::size_t{1} << 16;

/// Appends the batch, but for `retired`, to `out`. Each column takes only the bytes that the spread of its values
/// needs.
void encode_batch(const Batch& batch, Bytes& out);

/// Throws Corrupt unless the batch is valid after `known_objects`, which counts "no object". Of the rows it reads
/// only `columns`.
void decode_batch(ByteView in, std::size_t known_objects, ColumnSet columns, Batch& batch,
                  std::uint64_t version = format_version);

}  // namespace plenum::trace
