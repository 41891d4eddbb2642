#include "trace/model/batch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "trace/model/tally.hpp"

namespace plenum::trace {
namespace {

static_assert(std::endian::native == std::endian::little, "columns are stored as they lie in memory");

constexpr std::size_t slice_rows = 2048;

/// The smallest value, a width, and then each value's distance from the smallest in that many bytes.
template <class T>
void encode_slice(const T* values, std::size_t n, Encoder& out) {
  T least = values[0];
  T most = values[0];
  if (std::memcmp(values, values + 1, (n - 1) * sizeof(T)) != 0) {
    for (std::size_t i = 0; i < n; ++i) {
      least = std::min(least, values[i]);
      most = std::max(most, values[i]);
    }
  }
  const auto base = static_cast<std::uint64_t>(least);
  const std::size_t width = (std::bit_width(static_cast<std::uint64_t>(most) - base) + 7) / 8;
  out(base, width);
  if (width == 0) return;
  // The padding lets every value be moved as a whole word.
  std::byte* to = out.extend(n * width + sizeof base);
  for (std::size_t i = 0; i < n; ++i, to += width) {
    const std::uint64_t distance = static_cast<std::uint64_t>(values[i]) - base;
    std::memcpy(to, &distance, sizeof distance);
  }
}

/// Skips the slice if `values` is null.
template <class T>
void decode_slice(Decoder& in, T* values, std::size_t n) {
  std::uint64_t base = 0;
  std::size_t width = 0;
  in(base, width);
  if (width > sizeof base) throw Corrupt("a column is too wide");
  if (width == 0) {
    if (values != nullptr) std::fill_n(values, n, static_cast<T>(base));
    return;
  }
  const std::byte* from = in.take(n * width + sizeof base).data();
  if (values == nullptr) return;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * width);
  for (std::size_t i = 0; i < n; ++i, from += width) {
    std::uint64_t distance = 0;
    std::memcpy(&distance, from, sizeof distance);
    values[i] = static_cast<T>(base + (distance & mask));
  }
}

struct RankWithoutThreads : RankInfo {};

void fields(Decoder& in, RankWithoutThreads& r) {
  in(r.rank, r.domain, r.node, r.manager, r.host, r.clock_offset_ns, r.stalled_ns, r.lost, r.closed);
}

struct ObjectWithoutCuts : ObjectInfo {};
void fields(Decoder& in, ObjectWithoutCuts& o) {
  in(o.type, o.id, o.path, o.group, o.element_bytes, o.shape, o.block, o.home, o.members);
}

template <class Old, class Row>
void decode_rows(Decoder& in, bool is_current, std::vector<Row>& rows) {
  if (is_current) return in(rows);
  std::vector<Old> old;
  in(old);
  rows.assign(old.begin(), old.end());
}

}  // namespace

void Batch::clear() {
  objects.clear();
  retired.clear();
  ranks.clear();
  totals.clear();
  dropped = 0;
  rows.clear();
}

void encode_batch(const Batch& batch, Bytes& out) {
  Encoder encoder(out);
  const EventTable& table = batch.rows;
  encoder(batch.objects, batch.ranks, batch.totals, batch.dropped, batch.end_ns, table.rows);
  for_each_column([&](unsigned, const char*, auto values, auto) {
    for (std::size_t first = 0; first < table.rows; first += slice_rows) {
      encode_slice((table.*values).data() + first, std::min(slice_rows, table.rows - first), encoder);
    }
  });
}

void decode_batch(ByteView in, std::size_t known_objects, ColumnSet columns, Batch& batch, std::uint64_t version) {
  Decoder decoder(in);
  std::size_t rows = 0;
  decode_rows<ObjectWithoutCuts>(decoder, has_column(version, "cuts"), batch.objects);
  decode_rows<RankWithoutThreads>(decoder, has_column(version, "threads"), batch.ranks);
  decoder(batch.totals, batch.dropped, batch.end_ns, rows);
  if (rows > max_batch_rows) throw Corrupt("a batch has too many rows");
  EventTable& table = batch.rows;
  table.resize(rows, columns);
  for_each_column([&](unsigned, const char* name, auto values, auto) {
    auto& into = table.*values;
    if (!has_column(version, name)) {
      into.assign(into.size(), {});
      return;
    }
    for (std::size_t first = 0; first < rows; first += slice_rows) {
      decode_slice(decoder, into.empty() ? nullptr : into.data() + first, std::min(slice_rows, rows - first));
    }
  });
  for (const ObjectInfo& object : batch.objects) validate(object);
  validate(batch.totals, known_objects + batch.objects.size());
  validate(table, known_objects + batch.objects.size());
}

}  // namespace plenum::trace
