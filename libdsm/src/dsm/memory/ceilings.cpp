#include "dsm/memory/ceilings.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <sstream>
#include <string>

namespace plenum::dsm {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

bool lists_memory(const std::string& list) { return ("," + list + ",").find(",memory,") != std::string::npos; }

/// This process's cgroup in the unified hierarchy, or in version 1's for memory.
std::optional<fs::path> own_cgroup(const fs::path& root, bool unified) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (unified ? controllers.empty() : lists_memory(controllers)) return path;
  }
  return std::nullopt;
}

/// mountinfo writes a space or a backslash as \ooo.
fs::path unescaped_path(std::string text) {
  for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos && at + 3 < text.size(); ++at) {
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return text;
}

/// The folders of this process's cgroups, and of those above them as far as they are mounted.
std::vector<fs::path> cgroup_folders(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::string skipped, top, mount_point, type, options;
    std::istringstream words(line);
    words >> skipped >> skipped >> skipped >> top >> mount_point;
    while (words >> skipped && skipped != "-") {
    }
    words >> type >> skipped >> options;
    if (type != "cgroup2" && (type != "cgroup" || !lists_memory(options))) continue;
    const fs::path below = own_cgroup(root, type == "cgroup2").value_or("").lexically_relative(unescaped_path(top));
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / unescaped_path(mount_point).relative_path());
    for (const fs::path& part : below) folders.push_back(folders.back() / part);
  }
  return folders;
}

/// Past memory.high a process is all but stopped, since its shared memory cannot be dropped.
std::uint64_t limit_of(const fs::path& folder) {
  std::uint64_t limit = unlimited, bytes = 0;
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (std::ifstream(folder / name) >> bytes) limit = std::min(limit, bytes);
  }
  // Version 1 also tells of the cgroups that a container cannot see.
  std::ifstream statistics(folder / "memory.stat");
  for (std::string key; statistics >> key >> bytes;) {
    if (key == "hierarchical_memory_limit") limit = std::min(limit, bytes);
  }
  return limit;
}

}  // namespace

std::vector<Ceiling> memory_ceilings(std::uint64_t host_bytes, const fs::path& root) {
  std::vector<Ceiling> ceilings{{Ceiling::whole_host, host_bytes}};
  for (const fs::path& folder : cgroup_folders(root)) {
    const std::uint64_t limit = limit_of(folder);
    struct stat status {};
    if (limit < ceilings.front().bytes && stat(folder.c_str(), &status) == 0) {
      ceilings.insert(ceilings.begin(), {status.st_ino, limit});
    }
  }
  return ceilings;
}

std::uint64_t share_of_memory(const std::vector<Tenant>& tenants, int domain) {
  std::map<std::uint64_t, std::map<int, std::uint64_t>> processes;  // by ceiling and domain
  for (const Tenant& tenant : tenants) {
    for (const Ceiling& ceiling : tenant.ceilings) ++processes[ceiling.id][tenant.domain];
  }
  std::uint64_t total = 0;
  for (const Tenant& tenant : tenants) {
    if (tenant.domain != domain) continue;
    std::uint64_t share = unlimited;
    for (const Ceiling& ceiling : tenant.ceilings) {
      const auto& under = processes.at(ceiling.id);
      share = std::min(share, ceiling.bytes / under.size() / under.at(domain));
    }
    total += share;
  }
  return total;
}

}  // namespace plenum::dsm
