#pragma once

#include "dsm/store/names.hpp"
#include "dsm/store/positions.hpp"
#include "dsm/store/writes.hpp"

#include <map>
#include <set>

namespace plenum::dsm::store {

/// The bytes of each record in a file.
using RecordSizes = std::map<RecordId, std::uint64_t>;

/// Appends to one domain's part of the journal, and judges when that has outgrown what it holds. Array writes are
/// merged in memory until the next cut, or until they take too much of it.
class Scribe {
 public:
  /// What has been written.
  struct Tip {
    FileName name;
    FileHandle file;
    std::uint64_t size = 0;
  };

  /// It has no file before its first frame. Below `slack` bytes of waste, a journal never counts as outgrown.
  Scribe(Disk& disk, Head head, Launch launch, int part, std::uint64_t slack)
      : disk_(disk), head_(std::move(head)), name_{FileName::segment, launch, 1, std::uint64_t(part)}, slack_(slack) {}

  void add(const Frame&, bool lasts);
  void add_writes(RecordId, const Positions&, Bytes ops);
  /// Returns once the cut is on the disk.
  void seal(std::uint64_t cut, std::uint64_t replaced);
  Tip tip() const { return writer_ ? Tip{name_, writer_->file(), writer_->flushed()} : Tip{}; }

  bool is_outgrown() const;
  /// After a seal: goes on in a new segment.
  void roll(std::uint64_t next_cut);
  /// All before this segment has become one file.
  void note_base(const RecordSizes&);
  void forget(detail::FunctionRef<bool(RecordId)> goes);

 private:
  struct Account {
    std::uint64_t in_base = 0, lasting = 0, writes = 0;
    std::uint64_t room = 0;  // this domain's part of the arrays
    std::set<ObjectId> arrays{};

    std::uint64_t need() const { return std::max(in_base, lasting + std::min(writes, room)); }
  };
  struct Held {
    std::size_t element_bytes;
    Overlay overlay;
  };

  FrameWriter& writer();
  void spill();
  template <class F>
  void book(RecordId, F change);

  Disk& disk_;
  const Head head_;
  FileName name_;
  const std::uint64_t slack_;
  std::optional<FrameWriter> writer_;
  bool is_named_ = false;  // the segment's name is on the disk
  std::map<std::pair<RecordId, ObjectId>, Held> held_;
  std::uint64_t held_bytes_ = 0;
  std::map<RecordId, Account> accounts_;
  std::uint64_t need_ = 0, base_bytes_ = 0;
};

}  // namespace plenum::dsm::store
