#include "arguments.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>

namespace plenum::launcher {
namespace {

using Names = std::set<std::string_view>;

/// mpirun takes one dash or two before any name.
std::string name_of(std::string_view flag) {
  flag.remove_prefix(std::min(flag.find_first_not_of('-'), flag.size()));
  return std::string(flag.substr(0, flag.find('=')));
}

/// How many words after one of the launcher's flags are its values.
std::size_t values_of(const std::string& name, const std::string* next) {
  const Names two{"mca", "gmca", "omca", "prtemca", "pmixmca", "gpmixmca", "genv", "env"};
  const Names one{"x",      "H",       "host",    "hosts", "hostfile", "machinefile", "f",     "rankfile",
                  "map-by", "rank-by", "bind-to", "wdir",  "wd",       "path",        "prefix"};
  const Names none{"oversubscribe", "allow-run-as-root", "tag-output", "report-bindings", "use-hwthread-cpus"};
  if (two.contains(name)) return 2;
  if (one.contains(name)) return 1;
  // Of any other flag, the next word is a value unless it is a flag or a program.
  return none.contains(name) || next == nullptr || next->starts_with('-') || is_program(*next) ? 0 : 1;
}

}  // namespace

Words without_hosts(const Words& flags) {
  const Names of_hosts{"H", "host", "hosts", "hostfile", "machinefile", "f", "rankfile"};
  Words kept;
  for (auto word = flags.begin(); word != flags.end(); ++word) {
    if (!word->starts_with('-') || !of_hosts.contains(name_of(*word))) {
      kept.push_back(*word);
    } else if (word->find('=') == std::string::npos && word + 1 != flags.end()) {
      ++word;
    }
  }
  return kept;
}

Arguments sort_arguments(const Words& words) {
  const Names own_flags{"survive", "print", "dry-run", "json", "help", "version"};
  const Names own_options{"n", "np", "mpirun", "restarts", "trace"};
  Arguments sorted;
  auto word = words.begin();
  while (word != words.end() && word->starts_with('-') && *word != "--") {
    const std::string name = name_of(*word);
    std::string lower = name;
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    const std::size_t equals = word->find('=');
    const bool joined = equals != std::string::npos;

    Words* target = &sorted.own;
    std::size_t values = 0;
    // Single letters keep their case: -N and -H are mpirun's.
    if (const std::string& key = name.size() > 1 ? lower : name; own_flags.contains(key) || own_options.contains(key)) {
      target->push_back((key == "n" ? "--np" : "--" + key) + (joined ? word->substr(equals) : ""));
      values = own_options.contains(key) && !joined ? 1 : 0;
    } else if (*word == "-h" || (word->starts_with("-n") && std::isdigit(static_cast<unsigned char>((*word)[2])))) {
      target->push_back(*word);
    } else {
      target = &sorted.launcher;
      target->push_back(*word);
      values = joined ? 0 : values_of(name, word + 1 != words.end() ? &word[1] : nullptr);
    }
    for (++word; values > 0 && word != words.end(); --values) target->push_back(*word++);
  }
  if (word != words.end() && *word == "--") ++word;
  sorted.program.assign(word, words.end());
  return sorted;
}

}  // namespace plenum::launcher
