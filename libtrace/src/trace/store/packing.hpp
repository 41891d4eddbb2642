#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "trace/model/event_table.hpp"
#include "trace/model/wire.hpp"

struct libdeflate_compressor;
struct libdeflate_decompressor;

namespace plenum::trace {

/// The rows in an HDF5 chunk, which is called a page here because a chunk is a worker's.
inline constexpr std::size_t page_rows = std::size_t{1} << 16;

struct PageTimes {
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
};

/// Rows as HDF5's shuffle and deflate filters would store them.
struct Page {
  PageTimes times;
  std::array<Bytes, column_count> columns;
};

/// Compresses rows a page at a time as they come, so that sealing a file has little left to do.
class Packer {
 public:
  Packer();

  void add(const EventTable& rows);
  /// All pages so far. The last is padded to the length of the others, as HDF5 wants it.
  std::vector<Page> take();

 private:
  /// A column's last page, if it held one value throughout. Most columns do, page after page.
  struct Constant {
    std::uint64_t value = 0;
    std::size_t size = 0;
    Bytes packed;
  };

  void pack();
  Bytes pack_column(ByteView values, std::size_t width, Constant& constant);

  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor_;
  EventTable pending_;
  std::vector<Page> pages_;
  std::array<Constant, column_count> constants_;
  Bytes shuffled_;
  Bytes deflated_;
};

/// The reverse of Packer, for one column of one page.
class Unpacker {
 public:
  Unpacker();

  /// Fills `values`, which are `width` bytes each. Throws Corrupt.
  void unpack(unsigned column, ByteView packed, std::size_t width, std::span<std::byte> values);

 private:
  struct Previous {
    Bytes packed;
    Bytes values;
  };

  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor_;
  std::array<Previous, column_count> previous_;  // small pages only, which tend to repeat
  Bytes shuffled_;
};

}  // namespace plenum::trace
