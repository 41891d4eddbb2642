#pragma once

// One domain's part of a snapshot: which elements it has, and how they get into its file and back.

#include "dsm/files/crew.hpp"
#include "dsm/store/contents.hpp"

namespace plenum::dsm::snapshot {

using Items = std::vector<files::Item>;

/// Each array's shares in the chosen domains, in as few boxes as their order allows, and perhaps the variables.
store::Contents contents_of(const Items&, detail::FunctionRef<bool(int domain)> is_chosen, bool with_variables);

/// Calls visit(box, offset) for boxes that follow each other in a piece of an array, from that byte of the piece.
void for_each_stretch(const store::Piece&, std::size_t element_bytes, std::size_t most_bytes,
                      detail::FunctionRef<void(const Bounds&, std::uint64_t)> visit);

/// Fills the objects from a part that has been verified. Throws UsageError unless they are those that it was made of.
void read_part(const store::DiskFile&, const Items&);

}  // namespace plenum::dsm::snapshot
