#pragma once

#include "base/file.hpp"

#include <string>
#include <vector>

namespace plenum::farm {

/// Keeps commands' output until it can be printed: a little in memory, and the rest in one nameless file in $TMPDIR.
class Spool {
 public:
  /// One stream of one command. It goes back through drop().
  class Text {
   public:
    std::uint64_t size() const { return size_; }

   private:
    friend class Spool;
    struct Extent {
      std::uint64_t offset, size;
    };
    std::string head_;
    std::vector<Extent> extents_;
    std::uint64_t size_ = 0;
    std::size_t extents_read_ = 0;
    std::uint64_t bytes_read_ = 0;  // of the next extent
  };

  /// Both throw ResourceError.
  void append(Text& text, Bytes bytes);
  /// Puts the next part of the text in `into`, which is left empty at the end.
  void read(Text& text, std::string& into);
  void drop(Text& text);

 private:
  void create();

  std::filesystem::path directory_;
  Descriptor file_;
  std::uint64_t end_ = 0, on_disk_ = 0, in_memory_ = 0;
};

}  // namespace plenum::farm
