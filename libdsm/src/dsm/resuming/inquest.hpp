#pragma once

#include "dsm/checkpoint/vault.hpp"
#include "dsm/keeper/office.hpp"
#include "dsm/resuming/tenancy.hpp"
#include "dsm/startup/communicator.hpp"
#include "dsm/startup/placement.hpp"

namespace plenum::dsm {

/// What a process starts from, in a job that keeps its state.
struct Findings {
  std::unique_ptr<Tenancy> tenancy{};  ///< if it serves
  keeper::Outset outset{};             ///< likewise
  std::shared_ptr<Vault> vault{};      ///< if it computes
  std::vector<std::string> notices{};  ///< for the user
};

/// Collective. Looks at the state on every domain's disk, and chooses what to restore. If it throws, it throws on every
/// process, and has changed no file. Each runtime that the program has `finished` moves the next one's state to a
/// folder of its own.
Findings hold_inquest(const Communicator&, const Placement&, const Settings&, int finished);

}  // namespace plenum::dsm
