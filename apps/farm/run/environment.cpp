#include "farm/run/environment.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <initializer_list>
#include <map>

namespace plenum::farm {
namespace {

using Patterns = std::initializer_list<const char*>;

std::string name_in(const std::string& entry) { return entry.substr(0, entry.find('=')); }

bool matches(const std::string& name, Patterns patterns) {
  return std::ranges::any_of(patterns, [&](const char* pattern) { return fnmatch(pattern, name.c_str(), 0) == 0; });
}

bool is_farms(const std::string& name) {
  return matches(name, {"PLENUM_OPTIONS", "PLENUM_RUN_*", own_ranks_variable, "PARALLEL_SEQ", "PARALLEL_JOBSLOT"});
}

/// Open MPI's launcher and its user both set OMPI_MCA_ variables, so those go by what they are about.
bool is_open_mpis(const std::string& name, std::string_view value) {
  if (matches(name, {"OMPI_MCA_rmaps_base_oversubscribe", "OMPI_MCA_ess_singleton_*", "OMPI_ALLOW_RUN_AS_ROOT*",
                     "OMPI_CC", "OMPI_CXX", "OMPI_FC", "OMPI_*FLAGS", "OMPI_LIBS", "PMIX_MCA_*"}))
    return false;
  if (name == "OMPI_MCA_hwloc_base_binding_policy") return value != "none";
  if (!name.starts_with("OMPI_MCA_")) return matches(name, {"OMPI_*", "PRTE_LAUNCHED", "OPAL_USER_PARAMS_GIVEN"});
  return matches(name.substr(9), {"orte_*", "ess", "ess_*", "pmix", "plm", "routed", "rmaps_*", "hwloc_base_cpu_*",
                                  "initial_wdir", "num_procs", "cpu_type", "mpi_oversubscribe", "mpi_ft_*",
                                  "async_mpi_finalize", "shmem_RUNTIME_QUERY_hint"});
}

/// What says which job this is stays. What says which nodes and tasks it has would spread a command's mpirun over them.
bool is_slurms(const std::string& name) {
  return matches(name, {"SLURM_*", "SRUN_DEBUG"}) &&
         !matches(name, {"SLURM_CONF*", "SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_JOB_NAME", "SLURM_JOB_ACCOUNT",
                         "SLURM_JOB_PARTITION", "SLURM_JOB_USER", "SLURM_JOB_*_TIME", "SLURM_ARRAY_*", "SLURM_SUBMIT_*",
                         "SLURM_CPUS_PER_TASK", "SLURM_MEM_PER_*", "SLURM_RESTART_COUNT", "SLURM_TMPDIR"});
}

bool is_launchers(const std::string& entry) {
  const std::string name = name_in(entry);
  if (name.starts_with("PMIX_MCA_")) return false;
  return is_open_mpis(name, std::string_view(entry).substr(std::min(name.size() + 1, entry.size()))) ||
         is_slurms(name) ||
         matches(name, {"PMIX_*", "PMI_*", "PALS_*", "HYDI_*", "MPI_LOCALRANKID", "MPI_LOCALNRANKS",
                        "MPIR_CVAR_CH3_INTERFACE_HOSTNAME", "GFORTRAN_UNBUFFERED_PRECONNECTED", "HFI_NO_BACKTRACE",
                        "IPATH_NO_BACKTRACE"});
}

/// plenum-run --trace has these loaded into its ranks.
std::string without_trackers(std::string_view preloads) {
  std::string kept;
  for (std::size_t begin = 0, end = 0; begin < preloads.size(); begin = end + 1) {
    end = std::min(preloads.find_first_of(": ", begin), preloads.size());
    const std::string file(preloads.substr(begin, end - begin));
    if (!matches(file.substr(file.rfind('/') + 1), {"", "libplenum_mpi.so*", "libplenum_threads.so*"}))
      kept += (kept.empty() ? "" : ":") + file;
  }
  return kept;
}

bool describes_node(const std::string& name) {
  return matches(name, {"HOST", "HOSTNAME", "TMPDIR", "*_VISIBLE_DEVICES", "SSH_*", "XDG_RUNTIME_DIR", "XDG_SESSION_*",
                        "DBUS_*", "DISPLAY", "KRB5CCNAME", "SLURMD_NODENAME"});
}

}  // namespace

Words own_environment() {
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name[0] != 0 ? name.data() : ":";
}

std::string_view value_of(const Words& environment, std::string_view name) {
  const auto found = std::ranges::find(environment, name, name_in);
  return found == environment.end() || found->size() == name.size() ? ""
                                                                    : std::string_view(*found).substr(name.size() + 1);
}

Launcher::Launcher(const Words& environment) {
  const auto first_of = [&](Patterns names) {
    const auto* name = std::ranges::find_if(names, [&](auto name) { return !value_of(environment, name).empty(); });
    return std::string(name != names.end() ? value_of(environment, *name) : "");
  };
  // A batch script and salloc's shell have Slurm's variables too, but are no step that srun has started.
  const std::string step = first_of({"SLURM_STEP_ID"});
  const bool in_step = !step.empty() && std::strtoull(step.c_str(), nullptr, 10) < 0xfffffff0;
  std::string rank = first_of({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"});
  std::string size = first_of({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  if (in_step && rank.empty()) rank = first_of({"SLURM_PROCID"});
  if (in_step && size.empty()) size = first_of({"SLURM_STEP_NUM_TASKS"});
  is_present = !rank.empty();
  is_first = rank.empty() || rank == "0";
  ranks = std::strtoull(size.c_str(), nullptr, 10);
  forwards_environment = value_of(environment, "OMPI_COMM_WORLD_RANK").empty();
}

Words without_launcher(Words environment) {
  const bool launched = Launcher(environment).is_present;
  constexpr std::string_view preload = "LD_PRELOAD=";
  for (std::string& entry : environment) {
    if (entry.starts_with(preload)) entry = std::string(preload) + without_trackers(entry.substr(preload.size()));
  }
  std::erase_if(environment, [&](const auto& entry) {
    return entry == preload || is_farms(name_in(entry)) || (launched && is_launchers(entry));
  });
  return environment;
}

Words on_other_node(const Words& first, const Words& local) {
  std::map<std::string, std::string> entries;
  for (const std::string& entry : local) entries[name_in(entry)] = entry;
  for (const std::string& entry : first) {
    if (!describes_node(name_in(entry))) entries[name_in(entry)] = entry;
  }
  Words merged;
  for (auto& [name, entry] : entries) merged.push_back(std::move(entry));
  return merged;
}

}  // namespace plenum::farm
