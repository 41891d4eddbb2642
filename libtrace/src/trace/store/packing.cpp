#include "trace/store/packing.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

namespace plenum::trace {
namespace {

// Both directions go through a tile of fixed size on the stack, which is what lets compilers vectorise them.
constexpr std::size_t tile_values = 64;

template <std::size_t Width>
void shuffle(const std::byte* values, std::size_t n, std::byte* planes) {
  std::size_t done = 0;
  for (; done + tile_values <= n; done += tile_values) {
    std::array<std::array<std::byte, tile_values>, Width> tile;
    const std::byte* from = values + done * Width;
    for (std::size_t i = 0; i < tile_values; ++i) {
#pragma GCC unroll 8
      for (std::size_t b = 0; b < Width; ++b) tile[b][i] = from[i * Width + b];
    }
    for (std::size_t b = 0; b < Width; ++b) std::memcpy(planes + b * n + done, tile[b].data(), tile_values);
  }
  for (; done < n; ++done) {
    for (std::size_t b = 0; b < Width; ++b) planes[b * n + done] = values[done * Width + b];
  }
}

template <std::size_t Width>
void unshuffle(const std::byte* planes, std::size_t n, std::byte* values) {
  std::size_t done = 0;
  for (; done + tile_values <= n; done += tile_values) {
    std::array<std::array<std::byte, tile_values>, Width> tile;
    for (std::size_t b = 0; b < Width; ++b) std::memcpy(tile[b].data(), planes + b * n + done, tile_values);
    std::byte* to = values + done * Width;
    for (std::size_t i = 0; i < tile_values; ++i) {
#pragma GCC unroll 8
      for (std::size_t b = 0; b < Width; ++b) to[i * Width + b] = tile[b][i];
    }
  }
  for (; done < n; ++done) {
    for (std::size_t b = 0; b < Width; ++b) values[done * Width + b] = planes[b * n + done];
  }
}

}  // namespace

Packer::Packer() : compressor_(libdeflate_alloc_compressor(1), libdeflate_free_compressor) {
  if (!compressor_) throw std::bad_alloc();
}

void Packer::add(const EventTable& rows) {
  for (std::size_t done = 0; done < rows.rows;) {
    const std::size_t n = std::min(rows.rows - done, page_rows - pending_.rows);
    pending_.append(rows, done, n);
    done += n;
    if (pending_.rows == page_rows) pack();
  }
}

std::vector<Page> Packer::take() {
  if (pending_.rows > 0) {
    if (!pages_.empty()) {
      for_each_column([&](unsigned, const char*, auto values, auto) {
        const auto last = (pending_.*values).back();
        (pending_.*values).resize(page_rows, last);
      });
    }
    pack();
  }
  return std::exchange(pages_, {});
}

void Packer::pack() {
  Page& page = pages_.emplace_back();
  page.times = {pending_.time_ns.front(), pending_.time_ns.front()};
  for (const std::int64_t time : pending_.time_ns) {
    page.times = {std::min(page.times.first_ns, time), std::max(page.times.last_ns, time)};
  }
  for_each_column([&](unsigned number, const char*, auto values, auto) {
    const std::span all(pending_.*values);
    page.columns[number] = pack_column(std::as_bytes(all), sizeof all[0], constants_[number]);
  });
  pending_.clear();
}

Bytes Packer::pack_column(ByteView values, std::size_t width, Constant& constant) {
  const bool is_constant = std::memcmp(values.data(), values.data() + width, values.size() - width) == 0;
  std::uint64_t first = 0;
  std::memcpy(&first, values.data(), width);
  if (is_constant && constant.size == values.size() && constant.value == first) return constant.packed;

  if (width > 1) {
    shuffled_.resize(std::max(shuffled_.size(), values.size()));
    (width == 8 ? shuffle<8> : shuffle<4>)(values.data(), values.size() / width, shuffled_.data());
    values = ByteView(shuffled_).first(values.size());
  }
  deflated_.resize(std::max(deflated_.size(), libdeflate_zlib_compress_bound(compressor_.get(), values.size())));
  const std::size_t size =
      libdeflate_zlib_compress(compressor_.get(), values.data(), values.size(), deflated_.data(), deflated_.size());
  Bytes packed(deflated_.data(), deflated_.data() + size);
  if (is_constant) constant = {first, values.size(), packed};
  return packed;
}

Unpacker::Unpacker() : decompressor_(libdeflate_alloc_decompressor(), libdeflate_free_decompressor) {
  if (!decompressor_) throw std::bad_alloc();
}

void Unpacker::unpack(unsigned column, ByteView packed, std::size_t width, std::span<std::byte> values) {
  Previous& previous = previous_[column];
  if (previous.values.size() == values.size() && previous.packed.size() == packed.size() &&
      std::memcmp(previous.packed.data(), packed.data(), packed.size()) == 0) {
    std::memcpy(values.data(), previous.values.data(), values.size());
    return;
  }
  shuffled_.resize(std::max(shuffled_.size(), values.size()));
  std::byte* inflated = width > 1 ? shuffled_.data() : values.data();
  if (libdeflate_zlib_decompress(decompressor_.get(), packed.data(), packed.size(), inflated, values.size(), nullptr) !=
      LIBDEFLATE_SUCCESS) {
    throw Corrupt("a column does not decompress");
  }
  if (width > 1) (width == 8 ? unshuffle<8> : unshuffle<4>)(inflated, values.size() / width, values.data());
  if (packed.size() < values.size() / 256) {
    previous.packed.assign(packed.begin(), packed.end());
    previous.values.assign(values.begin(), values.end());
  }
}

}  // namespace plenum::trace
