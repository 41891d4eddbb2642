#include "dsm/options/settings.hpp"

#include "dsm/options/trace_options.hpp"
#include "dsm/server/sharers.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

Quota parse_quota(std::string_view value, const std::vector<std::string>& words) {
  if (value.find_first_of("0123456789") != std::string_view::npos) {
    return {Quota::count, static_cast<int>(parse_count(value, 1, Sharers::most_domains))};
  }
  try {
    return {parse_choice(value, words) == 0 ? Quota::per_node : Quota::per_numa};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} (a number is valid too)", error.what()));
  }
}

std::chrono::nanoseconds parse_lease(std::string_view value) {
  const std::chrono::nanoseconds lease = parse_duration(value);
  if (lease < std::chrono::milliseconds(10))
    throw UsageError("a lease is at least 10ms, or healthy ranks would miss it");
  return lease;
}

/// An IPv6 address needs brackets before a port, and a number alone is a port.
Doorway parse_doorway(std::string_view value) {
  std::string_view address = value, port = "0";
  const std::size_t colon = value.rfind(':');
  if (value.find_first_not_of("0123456789") == std::string_view::npos) {
    address = {};
    port = value;
  } else if (colon != std::string_view::npos && (colon == value.find(':') || value[colon - 1] == ']')) {
    address = value.substr(0, colon);
    port = value.substr(colon + 1);
  }
  if (address.starts_with('[') && address.ends_with(']')) address = address.substr(1, address.size() - 2);
  return {std::string(address == "*" ? "" : address), static_cast<std::uint16_t>(parse_count(port, 0, 65535))};
}

}  // namespace

std::vector<Option> runtime_options(Settings& s) {
  using Text = const std::string&;
  std::vector<Option> options{
      {"servers", "a number, `node`, `numa`", "a thread per node",
       "Ranks set aside as memory servers, over the whole job. They are each node's highest.",
       [&s](Text v) {
         s.servers = parse_quota(v, {"node", "numa"});
       }},
      {"tracers", "a number, `node`", "a thread per node", "Ranks set aside as trace managers, when tracing.",
       [&s](Text v) { s.tracers = parse_quota(v, {"node"}); }},
      {"embed", "`true`, `false`", "`false`",
       "Run the servers and tracers asked for as threads, and set no rank aside.",
       [&s](Text v) { s.embed = parse_bool(v); }},
      {"cache", "a size, such as `256MiB`", "a quarter of the domain's [memory](cluster.md#memory)",
       "The limit on a domain's copies of remote blocks.", [&s](Text v) { s.cache = parse_size(v); }},
      {"survive", "`true`, `false`", "`false`", "Go on when a compute rank is lost. It implies `servers=node`.",
       [&s](Text v) { s.survive = parse_bool(v); }},
      {"lease", "a time, such as `500ms`", "`10s`",
       "The silence after which a process is named as stopped, or under `survive` lost, and the wait for a path to "
       "exist.",
       [&s](Text v) { s.lease = parse_lease(v); }},
      {"show_roles", "`true`, `false`", "`false`",
       "Print on standard error where each role runs, with its processors, memory and cache.",
       [&s](Text v) { s.show_roles = parse_bool(v); }},
      {"checkpoint", "a directory", "off",
       "Where the job keeps the state from which it [resumes](resuming.md): shared, or on each node's own disk.",
       [&s](Text v) { s.checkpoint = v; }},
      {"checkpoint_every", "a time, such as `30s`", "`10min`",
       "The time between a `Checkpoint`'s snapshots, unless one is needed sooner.",
       [&s](Text v) { s.checkpoint_every = parse_duration(v); }},
      {"resume", "`auto`, `force`, `never`", "`auto`",
       "`auto` refuses the state of another program, build or arguments, `force` uses it, and `never` starts afresh.",
       [&s](Text v) {
         s.resume = static_cast<Resume>(parse_choice(v, {"auto", "force", "never"}));
       }},
      {"invite", "a file", "off",
       "Where the job writes an invitation, with which [workers join](late-workers.md) from any machine.",
       [&s](Text v) { s.invite = v; }},
      {"listen", "an address, `ADDRESS:PORT`, `:PORT`", "all addresses, any free port",
       "Where the job accepts workers, if it has `invite` or asks for daemons.",
       [&s](Text v) { s.listen = parse_doorway(v); }},
  };
  for (Option& option : trace_options(s.trace)) options.push_back(std::move(option));
  return options;
}

Settings read_settings(std::string_view program, std::string_view environment, bool under_run) {
  Settings settings;
  const std::vector<Option> table = runtime_options(settings);
  parse_options(program, table, "the program's options");
  const bool expects_idle_ranks =
      settings.has_server_ranks() || (!settings.embed && settings.tracers.kind != Quota::unset);
  parse_options(environment, table, "PLENUM_OPTIONS");
  if (settings.survive && settings.embed) {
    throw UsageError(
        "'survive' needs servers that outlive the compute ranks, so they cannot be threads; drop 'embed', or if the "
        "program sets that, 'survive'");
  }
  if (!settings.invite.empty() && registered_service(ServiceId::extension) == nullptr)
    throw UsageError("'invite' is for a pool's workers, and this program has no pool; drop it");
  if (!under_run && !expects_idle_ranks && (settings.has_server_ranks() || settings.has_tracer_ranks())) {
    throw UsageError(fmt::format(
        "PLENUM_OPTIONS would set ranks aside, but this program's own MPI calls may need every rank; {}put "
        "servers=node in the program's own options, and skip the work on ranks where the runtime's 'computes' is false",
        settings.survive ? "to survive faults, " : "add embed=true, or "));
  }
  return settings;
}

}  // namespace plenum::dsm
