#pragma once

// The journal's bytes, as docs/state-format.md has them.

#include "base/wire.hpp"
#include "dsm/service/journal.hpp"
#include "dsm/store/disk.hpp"

namespace plenum::dsm::store {

inline constexpr std::uint32_t format_version = 1;

/// A file of a later release.
struct NewerFormat : Error {
  using Error::Error;
};

std::uint32_t checksum(std::uint32_t so_far, Bytes);

/// Whose state it is.
struct Identity {
  std::string program;
  std::uint32_t build = 0;  ///< the checksum of the executable
  std::vector<std::string> arguments{};

  auto fields() { return std::tie(program, build, arguments); }
};

/// What every file says first.
struct Head {
  Identity identity;
  std::uint32_t lineage = 0;  ///< the id of the launch that started afresh
  std::uint64_t parts = 0;

  auto fields() { return std::tie(identity, lineage, parts); }
};

struct Begin {
  WorkName name;
  std::uint64_t stamp = 0;
  Blob signature{};
  std::uint32_t build = 0;
  std::vector<Namesake> namesakes{};

  auto fields() { return std::tie(name, stamp, signature, build, namesakes); }
};

struct Frame {
  enum Kind : std::uint8_t { head, mark, begin, object, writes, value, note, end, contents };

  Kind kind = head;
  RecordId record{};
  ObjectId id = 0;
  std::uint64_t number = 0;  ///< a mark's cut, the zone of writes, the tasks done by a note, or an end's Closure
  Bytes body{};

  auto fields() { return std::tie(kind, record, id, number, body); }
};
constexpr Frame::Kind last_of(Frame::Kind /*tag*/) { return Frame::contents; }

/// Where a frame lies.
struct Extent {
  std::uint64_t offset = 0, size = 0;
};

/// Appends to a file, through a buffer.
class FrameWriter {
 public:
  FrameWriter(FileHandle, const Head&, std::uint64_t offset = 0);

  Extent add(const Frame&);
  /// Ends a cut. The snapshot of step `replaced`, if that is not 0, has replaced the records from step 1 up to there.
  void mark(std::uint64_t cut, std::uint64_t replaced);
  void flush();

  const FileHandle& file() const { return file_; }
  std::uint64_t flushed() const { return flushed_; }
  std::uint64_t size() const { return flushed_ + buffer_.size(); }

 private:
  FileHandle file_;
  std::uint64_t flushed_;
  Buffer buffer_;
};

/// Throws Corrupt at damage, and NewerFormat. A frame's body lasts until the next is read.
class FrameReader {
 public:
  FrameReader(const DiskFile&, std::uint64_t begin, std::uint64_t end);
  explicit FrameReader(const DiskFile& file) : FrameReader(file, 0, file.size()) {}

  const Head& head() const { return head_; }
  std::optional<Frame> next();
  /// Of the last frame.
  Extent extent() const { return extent_; }

 private:
  const DiskFile& file_;
  const std::uint64_t end_;
  Extent extent_;
  Head head_;
  Buffer buffer_;
};

Frame read_frame(const DiskFile&, Extent, Buffer& room);
/// Throws Corrupt if the file is too short.
void read_exactly(const DiskFile&, std::uint64_t offset, std::span<std::byte> into);

}  // namespace plenum::dsm::store
