#pragma once

#include "dsm/server/array_site.hpp"

namespace plenum::dsm {

/// The box of a writable view that a rank has open on copies.
struct OpenBox {
  int rank;
  Bounds box;
};

/// Brings a copy up to date from the front of `contents`, which it consumes. `unseen` are this domain's writes that
/// the home had not seen, and are applied on top. Elements of open writable views are left as they are.
/// No element holds an older value on the way, since ranks may be reading.
void refresh(const ArraySite&, std::uint64_t block, Bytes& contents, Bytes unseen, const std::vector<OpenBox>& views);

}  // namespace plenum::dsm
