#include "sched/protocol/settings.hpp"

#include "base/options.hpp"

#include <vector>

namespace plenum::sched {
namespace {

std::vector<base::Option> option_table(Settings& settings) {
  using Text = const std::string&;
  return {
      {"policy", "`static`, `self`, `guided`, `factoring`, `adaptive`", "`adaptive`", "how chunks are sized",
       [&](Text value) {
         settings.policy = Policy(base::parse_choice(value, {policy_names.begin(), policy_names.end()}));
       }},
      {"min_chunk", "1 or more", "1", "the fewest tasks in a chunk, while that many are unassigned",
       [&](Text value) { settings.min_chunk = base::parse_count(value, 1, std::uint64_t{1} << 62); }},
      {"duplicates", "bool", "`false`", "whether idle workers copy tasks that are running",
       [&](Text value) { settings.duplicates = base::parse_bool(value); }},
      {"overlap", "bool", "`false`", "whether a run starts without waiting for the members",
       [&](Text value) { settings.overlap = base::parse_bool(value); }},
      {"resumable", "bool", "`false`", "whether a job that is started again restores a run's finished tasks",
       [&](Text value) { settings.resumable = base::parse_bool(value); }},
      {"attempts", "1 to 1000000", "3", "the most copies of one task that are running or have died",
       [&](Text value) { settings.attempts = base::parse_count(value, 1, 1'000'000); }},
      {"task_timeout", "duration", "none", "how long one task may run",
       [&](Text value) { settings.task_timeout = base::parse_duration(value); }},
  };
}

}  // namespace

Settings parse_settings(std::string_view text) {
  Settings settings;
  base::parse_options(text, option_table(settings), "pool options");
  return settings;
}

}  // namespace plenum::sched
