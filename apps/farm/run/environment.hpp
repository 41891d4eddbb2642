#pragma once

#include "farm/settings.hpp"

namespace plenum::farm {

/// This process's environment, as NAME=value.
Words own_environment();
std::string host_name();
/// Empty if it is not set.
std::string_view value_of(const Words& environment, std::string_view name);

/// What an environment says of the launcher that started its process, before MPI has.
struct Launcher {
  explicit Launcher(const Words& environment);

  bool is_present = false;
  std::uint64_t ranks = 0;  ///< 0 if the launcher does not say
  bool is_first = true;
  /// Open MPI's mpirun gives a rank on another node the environment of a login, and not the user's.
  bool forwards_environment = true;

  bool has_several_ranks() const { return is_present && ranks != 1; }
};

/// The user's variables alone, in which an MPI program starts as a job of its own.
Words without_launcher(Words environment);
/// The first rank's variables, but for those that describe a node, which are taken from `local`.
Words on_other_node(const Words& first, const Words& local);

/// Set by a farm that has started its own ranks, one for each of -j.
inline constexpr const char* own_ranks_variable = "PLENUM_FARM_OWN_RANKS";

}  // namespace plenum::farm
