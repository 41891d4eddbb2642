#pragma once

#include "base/options.hpp"
#include "dsm/common/saving.hpp"
#include "dsm/service/service.hpp"
#include "trace/model/settings.hpp"

#include <optional>

namespace plenum::dsm {

/// How many servers or managers were asked for.
struct Quota {
  enum Kind : std::uint8_t { unset, count, per_node, per_numa };
  Kind kind = unset;
  int number = 0;
};

/// What the runtime's options ask for.
struct Settings {
  Quota servers, tracers;
  bool embed = false;
  std::optional<std::uint64_t> cache;
  bool survive = false;
  std::chrono::nanoseconds lease = std::chrono::seconds(10);
  bool show_roles = false;
  std::string checkpoint;
  std::chrono::nanoseconds checkpoint_every = std::chrono::minutes(10);
  Resume resume = Resume::automatic;
  std::string invite;
  Doorway listen;
  trace::Settings trace;

  bool has_server_ranks() const { return !embed && (servers.kind != Quota::unset || survive); }
  bool has_tracer_ranks() const { return !embed && tracers.kind != Quota::unset && trace.enabled(); }
};

/// The runtime's options, which write to `settings`.
std::vector<Option> runtime_options(Settings& settings);

/// Reads the program's options, and then the environment's over them. A program that owns its `main` expects every
/// rank in its own collective calls, so only `under_run` may the environment alone set ranks aside.
Settings read_settings(std::string_view program, std::string_view environment, bool under_run);

}  // namespace plenum::dsm
