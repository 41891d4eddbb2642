#pragma once

#include "dsm/memory/segment.hpp"

#include <sys/types.h>

#include <map>
#include <mutex>

namespace plenum::dsm {

/// A segment in an anonymous file, which vanishes with the last process that uses it and does not depend on /dev/shm.
class SharedSegment final : public Segment {
 public:
  /// What another process of the node needs in order to open it.
  struct Address {
    pid_t process = 0;
    int file = -1;
  };

  SharedSegment();
  explicit SharedSegment(Address);
  ~SharedSegment() override;
  SharedSegment(const SharedSegment&) = delete;
  SharedSegment& operator=(const SharedSegment&) = delete;

  Address address() const;

  std::size_t page_bytes() const override { return page_; }
  std::shared_ptr<std::byte> map(std::uint64_t offset, std::uint64_t size) override;
  void extend(std::uint64_t end) override;
  void discard(std::uint64_t offset, std::uint64_t size) override;

  /// Puts this process's mark on a number. The kernel removes it once the process can no longer touch memory.
  void mark(int number);
  /// The other process that has marked the number, or 0.
  pid_t marker(int number) const;

 private:
  std::shared_ptr<std::byte> map_range(std::uint64_t offset, std::uint64_t size) const;

  int file_;
  std::size_t page_;
  std::uint64_t size_ = 0;
  std::mutex mutex_;  // a server thread shares its rank's mappings
  std::map<std::uint64_t, std::weak_ptr<std::byte>> windows_;
  std::size_t windows_after_sweep_ = 0;  // sweeping only when they have doubled keeps a new window's cost constant
};

}  // namespace plenum::dsm
