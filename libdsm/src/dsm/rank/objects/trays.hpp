#pragma once

#include "dsm/rank/objects/object_client.hpp"
#include "dsm/rank/region/writer.hpp"

namespace plenum::dsm {

/// Where a group's members leave bytes for each other, which arrive with the next meeting. Each has two trays, for odd
/// and even meetings, so what it has been left lasts until the meeting after.
class Trays final : public ObjectClient {
 public:
  /// A tray holds a chunk, and a little more for when that is cut unevenly.
  static constexpr std::size_t chunk_bytes = std::size_t{512} << 10, bytes = chunk_bytes + 4096;

  explicit Trays(const Attachment& attachment)
      : ObjectClient(attachment), region_(session_, descriptor_, attachment.offset, unused_) {}

  static detail::ArraySpec spec_for(int members) {
    return {.type = {.size = 1}, .shape = {2 * bytes * members, 1, 1, 1}};
  }

  void leave(int member, std::uint64_t meeting, std::size_t place, Bytes values) {
    TracedAccess unrecorded = region_.traced();
    if (!values.empty())
      Writer(region_, unrecorded)
          .write(Run{start_of(member, meeting) + place, values.size()}, values.data(), Action::put);
  }
  const std::byte* own(std::uint64_t meeting) const { return region_.element(start_of(group_rank_, meeting)); }

 private:
  static std::uint64_t start_of(std::uint64_t member, std::uint64_t meeting) {
    return (2 * member + meeting % 2) * bytes;
  }

  detail::FastPaths unused_;
  Region region_;
};

}  // namespace plenum::dsm
