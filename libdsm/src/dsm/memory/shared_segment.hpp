#pragma once

#include "base/file.hpp"
#include "dsm/memory/segment.hpp"

#include <sys/types.h>

#include <map>
#include <mutex>

namespace plenum::dsm {

/// A segment in a file without a path, which the domain's processes hand each other.
class SharedSegment final : public Segment {
 public:
  SharedSegment();
  /// Takes the file() of another.
  explicit SharedSegment(base::Descriptor file);

  const base::Descriptor& file() const { return file_; }

  std::size_t page_bytes() const override { return page_; }
  std::shared_ptr<std::byte> map(std::uint64_t offset, std::uint64_t size) override;
  std::shared_ptr<std::byte> map_privately(std::uint64_t offset, std::uint64_t size) override;
  std::uint64_t capacity() const override { return capacity_; }
  void extend(std::uint64_t end) override;
  bool discard(std::uint64_t offset, std::uint64_t size) override;

  /// Puts this process's mark on a number. The kernel removes it once the process can no longer touch memory.
  void mark(int number);
  /// The other process that has marked the number, or 0.
  pid_t marker(int number) const;

 private:
  std::shared_ptr<std::byte> map_range(std::uint64_t offset, std::uint64_t size, int protection, int sharing) const;

  base::Descriptor file_;
  std::size_t page_;
  std::uint64_t capacity_;
  std::uint64_t size_ = 0;
  std::mutex mutex_;  // a server thread shares its rank's mappings
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::weak_ptr<std::byte>> windows_;  // by offset and size
  std::size_t windows_after_sweep_ = 0;  // sweeping only when they have doubled keeps a new window's cost constant
};

}  // namespace plenum::dsm
