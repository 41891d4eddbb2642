#pragma once

// The records in the journal that a launch has chosen.

#include "dsm/store/archive.hpp"
#include "dsm/store/survey.hpp"

namespace plenum::dsm::store {

/// What one domain's files say of a record.
struct Fragment {
  Inherited record;
  std::vector<Namesake> namesakes{};
  std::uint64_t closure = 0;

  auto fields() { return std::tie(record, namesakes, closure); }
};
using Fragments = std::vector<Fragment>;

/// Takes the domain's sources into the archive.
Fragments read_sources(const Disk&, int domain, const Choice&, Archive&);

using Heritage = std::map<WorkName, Inherited>;
/// The records that count, from every domain's fragments.
Heritage put_together(std::vector<Fragments>, const Choice&, const Identity&);

/// For the user: such as "the snapshot of step 4, and 12 tasks of 1 run". Empty if nothing is restored.
std::string describe(const Choice&, const Heritage&);

}  // namespace plenum::dsm::store
