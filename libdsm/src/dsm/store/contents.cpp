#include "dsm/store/contents.hpp"

namespace plenum::dsm::store {

void append_contents(const FileHandle& file, const Head& head, const Contents& contents) {
  FrameWriter out(file, head, contents.bytes);
  out.add({.kind = Frame::contents, .body = compacted(contents)});
  out.flush();
  file->write(out.size(), std::as_bytes(std::span(&contents.bytes, 1)));
}

std::pair<Head, Contents> read_contents(const DiskFile& file) {
  std::uint64_t start = 0;
  require(file.size() >= sizeof start, "it is cut short");
  const std::uint64_t end = file.size() - sizeof start;
  read_exactly(file, end, std::as_writable_bytes(std::span(&start, 1)));
  FrameReader reader(file, start, end);
  const std::optional<Frame> frame = reader.next();
  require(frame && frame->kind == Frame::contents, "it lacks its table");
  auto contents = expanded<Contents>(frame->body);
  require(contents.bytes == start, "its table is out of place");
  return {reader.head(), std::move(contents)};
}

void verify(const DiskFile& file, const Contents& contents) {
  Blob block(std::size_t{1} << 20);
  std::uint32_t sum = 0;
  for (std::uint64_t done = 0; done < contents.bytes; done += block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), contents.bytes - done));
    read_exactly(file, done, block);
    sum = checksum(sum, block);
  }
  require(sum == contents.checksum, "a checksum is wrong");
}

}  // namespace plenum::dsm::store
