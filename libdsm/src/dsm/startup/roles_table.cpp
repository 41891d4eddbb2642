#include "dsm/startup/roles_table.hpp"

#include "base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace plenum::dsm {
namespace {

using RolesRow = std::array<std::string, 9>;

std::string describe_role(const Role& role) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (role.computes()) add(fmt::format("rank {}", role.rank));
  if (role.serves) add("server");
  if (role.manager != Role::none) add(fmt::format("manager {}", role.manager));
  return text.empty() ? "idle" : text;
}

std::string align_columns(const std::vector<RolesRow>& rows) {
  std::array<std::size_t, std::tuple_size_v<RolesRow>> widths{};
  for (const RolesRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const RolesRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:{}}  ", row[i], widths[i]);
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  return text;
}

}  // namespace

void show_roles(const Communicator& comm, const Placement& placement, const Topology& topology, std::uint64_t memory,
                std::uint64_t cache) {
  const auto size_text = [](std::uint64_t bytes) { return base::format_bytes(static_cast<double>(bytes)); };
  const std::vector<std::string> hosts = host_names(comm), processors = comm.gather_texts(topology.processors());
  const auto sizes = comm.gather_all(std::array{memory, cache});
  if (comm.rank() != 0) return;

  std::vector<RolesRow> rows{{"process", "host", "node", "numa", "cpus", "domain", "role", "memory", "cache"}};
  for (std::size_t process = 0; process < hosts.size(); ++process) {
    const Role& role = placement.roles[process];
    const Spot& spot = topology.spots()[process];
    rows.push_back({std::to_string(process), hosts[process], std::to_string(spot.node), std::to_string(spot.numa),
                    processors[process], role.domain == Role::none ? "-" : std::to_string(role.domain),
                    describe_role(role), role.serves ? size_text(sizes[process][0]) : "",
                    role.serves ? size_text(sizes[process][1]) : ""});
  }
  std::fputs(align_columns(rows).c_str(), stderr);
}

}  // namespace plenum::dsm
