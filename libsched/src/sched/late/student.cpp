#include "sched/late/student.hpp"

#include "base/memory_file.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/link/tls.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::sched {

/// A job from a plugin gets that very code, unless only another build of it could run here. Such a job, like one from a
/// program, is looked up by name in all of the owner's plugins.
bool Student::load_from_here() {
  const auto is_the_same = [this](const std::string& file) {
    return !brief_.hash.empty() && hash_of_plugin(file) == brief_.hash;
  };
  const std::string changed =
      fmt::format("the job's plugin '{}' has changed or gone since the job loaded it", brief_.path);
  if (loaded_.contains(brief_.hash)) return true;
  if (!brief_.path.empty()) {
    const auto own = std::ranges::find_if(terms_.plugins, is_the_same);
    if (terms_.is_spawned || own != terms_.plugins.end()) {
      load_jobs(terms_.is_spawned ? brief_.path : *own);
      if (plugin_of(brief_.job).hash != brief_.hash) throw Error(changed);
      return true;
    }
    const bool may_ship = brief_.architecture == architecture();
    if (may_ship && brief_.hash.empty()) throw Error(fmt::format("the job cannot read its plugin '{}'", brief_.path));
    if (may_ship && brief_.size == 0) throw Error(changed);
    if (may_ship && terms_.allows_shipped_code) return false;
    if (brief_.build == build_name()) {
      throw Error(fmt::format("it lacks the job's plugin{}, and was started without --allow-shipped-code",
                              terms_.plugins.empty() ? "" : ", from which its --plugin files differ"));
    }
    if (terms_.plugins.empty()) {
      throw Error(fmt::format("the job has {}, and this machine {}; give it a build of the job's plugin with --plugin",
                              brief_.build, build_name()));
    }
  }
  for (const std::string& plugin : terms_.plugins) load_jobs(plugin);
  check_job();
  if (const std::string own = plugin_of(brief_.job).path; !own.empty() && vouched_.insert(brief_.job).second)
    terms_.say(fmt::format("takes '{}' from {}, which cannot be checked against the job's own code", brief_.job, own));
  return true;
}

void Student::check_job() const try { plugin_of(brief_.job); } catch (const UsageError&) {
  if (brief_.job == commands_job) throw Error("it was started without --allow-commands");
  if (!brief_.path.empty() || !terms_.plugins.empty()) throw;
  throw Error(
      fmt::format("unknown job '{}': the program itself registers it, and only a plugin can be shipped", brief_.job));
}

std::optional<Frame> Student::take(const Brief& brief) try {
  brief_ = brief;
  if (!load_from_here()) return Fetch{};
  check_job();
  return Briefed{};
} catch (const std::exception& error) {
  return Briefed{error.what()};
}

std::optional<Frame> Student::take(const Piece& piece) try {
  arriving_.append(piece.bytes);
  if (arriving_.size() < brief_.size) return std::nullopt;
  const base::Buffer bytes = std::exchange(arriving_, {});
  if (!terms_.allows_shipped_code || hash_of(bytes) != brief_.hash)
    throw Error("a plugin has come that was not asked for");
  // It stays open, or the loader would take the next one for this, by its name.
  const base::Descriptor& file = shipped_.emplace_back(base::create_memory_file("plenum-plugin", "the job's plugin"));
  base::write_at(file, 0, bytes, "the job's plugin");
  load_jobs(fmt::format("/proc/self/fd/{}", file.get()));
  loaded_.insert(brief_.hash);
  check_job();
  return Briefed{};
} catch (const std::exception& error) {
  return Briefed{error.what()};
}

}  // namespace plenum::sched
