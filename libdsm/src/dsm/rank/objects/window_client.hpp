#pragma once

#include "dsm/rank/objects/object_client.hpp"
#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// A rank's side of the array of bytes under a Window. It has no cache, and marks nothing as dirty.
class WindowClient final : public ObjectClient {
 public:
  explicit WindowClient(const Attachment& attachment)
      : ObjectClient(attachment, true), region_(session_, descriptor_, attachment.offset, fast_) {}

  const Region& region() const { return region_; }
  trace::Handle handle() const { return handle_; }

 private:
  detail::FastPaths fast_;
  Region region_;
};

}  // namespace plenum::dsm
