#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace plenum::dsm {

/// A limit on the memory of some processes of one host, all together.
struct Ceiling {
  static constexpr std::uint64_t whole_host = 0;
  std::uint64_t id = whole_host;  ///< the same for all that are under it
  std::uint64_t bytes = 0;
};

/// The host's memory, and the lower limits of this process's cgroups and those above them, version 1 or 2. The lowest
/// is first. `root` is where /proc and the cgroups' mount points are looked for.
std::vector<Ceiling> memory_ceilings(std::uint64_t host_bytes, const std::filesystem::path& root = "/");

/// A process of a domain.
struct Tenant {
  int domain = 0;
  std::vector<Ceiling> ceilings;
};

/// The memory of one of a host's domains. The domains under a ceiling share it evenly, and the parts of a domain that
/// are under different ones add up.
std::uint64_t share_of_memory(const std::vector<Tenant>& tenants, int domain);

}  // namespace plenum::dsm
