#include "sched/late/named_jobs.hpp"

#include "base/file.hpp"
#include "base/spelling.hpp"
#include "dsm/port/port.hpp"
#include "sched/late/registry.hpp"
#include "sched/link/tls.hpp"

#include <plenum/error.hpp>

#include <dlfcn.h>
#include <fmt/format.h>

#include <map>
#include <set>
#include <vector>

namespace plenum {
namespace sched {
namespace {

constexpr std::size_t longest_job_name = 256;
constexpr std::size_t most_late_workers = 256;

struct NamedJob {
  std::uint64_t argument_type, result_type;
  detail::TaskMaker make;
  detail::Combiners combiners;
  Plugin plugin{};
  bool ambiguous = false;
};

// It only grows, while the program or a plugin loads, and no server reads it.
std::map<std::string, NamedJob>& named_jobs() {
  static std::map<std::string, NamedJob> table;
  return table;
}

const NamedJob& find_job(const std::string& name) {
  if (name.empty() || name.size() > longest_job_name) {
    throw UsageError(fmt::format("a job's name has 1 to {} characters", longest_job_name));
  }
  const auto job = named_jobs().find(name);
  if (job != named_jobs().end() && job->second.ambiguous) {
    throw UsageError(fmt::format("two jobs are registered as '{}': rename one", name));
  }
  if (job != named_jobs().end()) return job->second;
  std::vector<std::string> names;
  for (const auto& known : named_jobs()) names.push_back(known.first);
  throw UsageError(
      fmt::format("unknown job '{}'{}", name,
                  names.empty() ? ": register it, or load its plugin" : "; " + base::spelling_advice(name, names)));
}

}  // namespace

Plugin plugin_of(const std::string& job) { return find_job(job).plugin; }

std::optional<base::Buffer> read_plugin(const std::string& file) try {
  constexpr std::uint64_t largest = std::uint64_t{1} << 30;
  const base::File plugin = base::File::open(file);
  const std::uint64_t size = plugin.size();
  base::Buffer bytes;
  if (size == 0 || size > largest || plugin.read(0, {bytes.grow(size), size}) != size) return std::nullopt;
  return bytes;
} catch (const ResourceError&) {
  return std::nullopt;
}

std::string hash_of_plugin(const std::string& file) {
  const std::optional<base::Buffer> bytes = read_plugin(file);
  return bytes ? hash_of(*bytes) : std::string();
}

detail::ErasedTask make_task(const detail::JobCall& call, const JobContext& context) {
  const NamedJob& job = find_job(call.name);
  if (job.argument_type != call.argument_type || job.result_type != call.result_type) {
    throw UsageError(fmt::format("the job '{}' was registered with another type of {}", call.name,
                                 job.argument_type != call.argument_type ? "arguments" : "result or item"));
  }
  return job.make(context, call.arguments);
}

detail::ErasedCombine combiner_for(const detail::JobCall& call) {
  const auto job = named_jobs().find(call.name);
  if (job == named_jobs().end()) return {};
  for (const auto& [type, combine] : job->second.combiners) {
    if (type == call.combine_type) return combine;
  }
  return {};
}

bool has_jobs() { return !named_jobs().empty(); }

dsm::Port& port_of(const JobContext& context) { return context.port_; }

Growth checked(Growth growth, bool job_invites) {
  if (std::max(growth.spawned, growth.from_daemons) > most_late_workers) {
    throw UsageError(fmt::format("a pool takes at most {} late workers of each kind", most_late_workers));
  }
  if (growth.required && growth.spawned + growth.from_daemons == 0 && !job_invites) {
    throw UsageError("late workers are required, but none is asked for, and the job has no option 'invite'");
  }
  if (growth.from_daemons > 0 || !growth.registry.empty()) growth.registry = Registry(growth.registry).path();
  return growth;
}

}  // namespace sched

void detail::add_job(std::string_view name, std::uint64_t argument_type, std::uint64_t result_type, TaskMaker make,
                     Combiners combiners) {
  // An exception would end a program that is still loading, so a clash is reported when the job is used.
  const auto [job, fresh] = sched::named_jobs().try_emplace(
      std::string(name), sched::NamedJob{argument_type, result_type, std::move(make), std::move(combiners)});
  job->second.ambiguous = !fresh;
}

void load_jobs(const std::filesystem::path& plugin) {
  const std::string file = std::filesystem::absolute(plugin);
  std::set<std::string> before;
  for (const auto& job : sched::named_jobs()) before.insert(job.first);
  if (dlopen(file.c_str(), RTLD_NOW) == nullptr) throw UsageError(fmt::format("cannot load a plugin: {}", dlerror()));
  if (sched::named_jobs().size() == before.size()) return;
  const sched::Plugin loaded{file, sched::hash_of_plugin(file)};
  for (auto& [name, job] : sched::named_jobs()) {
    if (!before.contains(name)) job.plugin = loaded;
  }
}

std::shared_ptr<detail::ArrayCore> JobContext::open_array(std::string_view path, const detail::Type& type,
                                                          std::size_t dimensions) const {
  return port_.open_array(path, type, dimensions);
}

std::shared_ptr<detail::VariableCore> JobContext::open_variable(std::string_view path, const detail::Type& type) const {
  return port_.open_variable(path, type);
}

}  // namespace plenum
