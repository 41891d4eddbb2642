#include "dsm/store/frames.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <array>
#include <bit>

namespace plenum::dsm::store {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Preamble {
  std::array<char, 8> magic{'P', 'L', 'E', 'N', 'U', 'M', 'S', '\n'};
  std::uint32_t version = format_version;
  std::uint32_t complement = ~format_version;  // tells a later version from a damaged one
};

/// The payload's length, and the checksum of the two.
constexpr std::size_t length_bytes = 8, prefix_bytes = length_bytes + 4;
constexpr std::size_t buffered_bytes = std::size_t{1} << 20;

std::uint32_t checksum_of(Bytes frame) {
  return checksum(checksum(0, frame.first(length_bytes)), frame.subspan(prefix_bytes));
}

}  // namespace

std::uint32_t checksum(std::uint32_t so_far, Bytes bytes) {
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

void read_exactly(const DiskFile& file, std::uint64_t offset, std::span<std::byte> into) {
  require(file.read(offset, into) == into.size(), "it is cut short");
}

FrameWriter::FrameWriter(FileHandle file, const Head& head, std::uint64_t offset)
    : file_(std::move(file)), flushed_(offset) {
  pack(buffer_, Preamble{});
  add({.kind = Frame::head, .body = compacted(head)});
}

Extent FrameWriter::add(const Frame& frame) {
  const std::size_t start = buffer_.size();
  buffer_.grow(prefix_bytes);
  Encoder<Form::compact, Buffer>{buffer_}(frame);
  const Extent extent{flushed_ + start, buffer_.size() - start};
  const std::uint64_t length = extent.size - prefix_bytes;
  std::memcpy(buffer_.data() + start, &length, sizeof length);
  const std::uint32_t sum = checksum_of(Bytes(buffer_).subspan(start));
  std::memcpy(buffer_.data() + start + length_bytes, &sum, sizeof sum);
  if (buffer_.size() >= buffered_bytes) flush();
  return extent;
}

void FrameWriter::mark(std::uint64_t cut, std::uint64_t replaced) {
  add({.kind = Frame::mark, .number = cut, .body = compacted(replaced)});
  flush();
}

void FrameWriter::flush() {
  file_->write(flushed_, buffer_);
  flushed_ += buffer_.size();
  buffer_.clear();
}

Frame read_frame(const DiskFile& file, Extent extent, Buffer& room) {
  room.truncate(0);
  read_exactly(file, extent.offset, {room.grow(extent.size), extent.size});
  const Bytes bytes = room;
  require(unpacked<std::uint32_t>(bytes.subspan(length_bytes)) == checksum_of(bytes), "a checksum is wrong");
  return expanded<Frame>(bytes.subspan(prefix_bytes));
}

FrameReader::FrameReader(const DiskFile& file, std::uint64_t begin, std::uint64_t end)
    : file_(file), end_(end), extent_{begin, sizeof(Preamble)} {
  Preamble preamble;
  require(lies_within(begin, sizeof preamble, end), "it is cut short");
  read_exactly(file, begin, std::as_writable_bytes(std::span(&preamble, 1)));
  require(preamble.magic == Preamble{}.magic && preamble.complement == ~preamble.version,
          "it does not begin as it should");
  if (preamble.version > format_version)
    throw NewerFormat(
        fmt::format("has format version {}, and this release reads {}", preamble.version, format_version));
  const std::optional<Frame> first = next();
  require(first && first->kind == Frame::head, "it is cut short");
  head_ = expanded<Head>(first->body);
}

std::optional<Frame> FrameReader::next() {
  const std::uint64_t offset = extent_.offset + extent_.size;
  if (offset == end_) return std::nullopt;
  std::uint64_t length = 0;
  require(lies_within(offset, prefix_bytes, end_), "it is cut short");
  read_exactly(file_, offset, std::as_writable_bytes(std::span(&length, 1)));
  require(lies_within(offset + prefix_bytes, length, end_), "it is cut short");
  extent_ = {offset, prefix_bytes + length};
  return read_frame(file_, extent_, buffer_);
}

}  // namespace plenum::dsm::store
