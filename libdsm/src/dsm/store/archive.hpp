#pragma once

#include "dsm/store/scribe.hpp"

namespace plenum::dsm::store {

/// The finished files of one domain's part of the journal, by record. It can rewrite them as one that is shorter.
class Archive {
 public:
  struct Entry {
    FileHandle file;
    Extent extent;
    Frame::Kind kind;
    ObjectId id;
    std::uint64_t number;

    Frame read(Buffer& room) const { return read_frame(*file, extent, room); }
  };
  struct Base {
    FileHandle file;
    std::uint64_t size = 0;
    RecordSizes records{};
  };

  /// Takes in a file's frames up to the mark of a cut, or all if it has no such mark, and shows each to `see`.
  void add(const FileHandle&, std::uint64_t last_cut, detail::FunctionRef<void(const Frame&)> see);
  void forget(detail::FunctionRef<bool(RecordId)> goes);
  /// In order.
  std::vector<Entry> entries(RecordId) const;

  /// If it throws, the archive and the disk are as they were. Without a condenser, frames are only copied.
  Base rewrite(Disk&, const FileName&, const Head&, std::uint64_t replaced, Condenser);

 private:
  struct Holding {
    std::vector<Entry> entries;
    bool has_grown = false;  // since it was last rewritten
  };
  class Rewriter;

  std::map<RecordId, Holding> records_;
};

}  // namespace plenum::dsm::store
