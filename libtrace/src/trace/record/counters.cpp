#include "trace/record/counters.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <optional>

#include "base/spelling.hpp"
#include "trace/model/settings.hpp"

namespace plenum::trace {
namespace {

struct PerfEvent {
  std::uint32_t type;
  std::uint64_t config;
};

std::map<std::string, PerfEvent> perf_events() {
  std::map<std::string, PerfEvent> events;
  const auto add = [&](std::uint32_t type, std::initializer_list<std::pair<const char*, std::uint64_t>> named) {
    for (const auto& [name, config] : named) events[name] = {type, config};
  };
  add(PERF_TYPE_HARDWARE, {{"cycles", PERF_COUNT_HW_CPU_CYCLES},
                           {"cpu-cycles", PERF_COUNT_HW_CPU_CYCLES},
                           {"instructions", PERF_COUNT_HW_INSTRUCTIONS},
                           {"cache-references", PERF_COUNT_HW_CACHE_REFERENCES},
                           {"cache-misses", PERF_COUNT_HW_CACHE_MISSES},
                           {"branches", PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
                           {"branch-instructions", PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
                           {"branch-misses", PERF_COUNT_HW_BRANCH_MISSES},
                           {"bus-cycles", PERF_COUNT_HW_BUS_CYCLES},
                           {"stalled-cycles-frontend", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
                           {"stalled-cycles-backend", PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
                           {"ref-cycles", PERF_COUNT_HW_REF_CPU_CYCLES}});
  add(PERF_TYPE_SOFTWARE, {{"cpu-clock", PERF_COUNT_SW_CPU_CLOCK},
                           {"task-clock", PERF_COUNT_SW_TASK_CLOCK},
                           {"page-faults", PERF_COUNT_SW_PAGE_FAULTS},
                           {"faults", PERF_COUNT_SW_PAGE_FAULTS},
                           {"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN},
                           {"major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ},
                           {"context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES},
                           {"cs", PERF_COUNT_SW_CONTEXT_SWITCHES},
                           {"cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS},
                           {"migrations", PERF_COUNT_SW_CPU_MIGRATIONS}});
  // All three in the order of the kernel's numbers.
  constexpr std::array caches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array accesses{"loads", "stores", "prefetches"};
  constexpr std::array misses{"load-misses", "store-misses", "prefetch-misses"};
  for (std::uint64_t cache = 0; cache < caches.size(); ++cache) {
    for (std::uint64_t op = 0; op < accesses.size(); ++op) {
      events[fmt::format("{}-{}", caches[cache], accesses[op])] = {PERF_TYPE_HW_CACHE, cache | op << 8};
      events[fmt::format("{}-{}", caches[cache], misses[op])] = {PERF_TYPE_HW_CACHE, cache | op << 8 | 1U << 16};
    }
  }
  return events;
}

/// Such as "r1a8".
std::optional<PerfEvent> raw_event(std::string_view name) {
  PerfEvent event{PERF_TYPE_RAW, 0};
  if (!name.starts_with('r')) return std::nullopt;
  const auto [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), event.config, 16);
  return error == std::errc{} && end == name.data() + name.size() ? std::optional(event) : std::nullopt;
}

/// As `perf` does, it leaves the kernel's share out if it must. Some events happen nowhere else.
Descriptor open_counter(PerfEvent event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  const auto open = [&] {
    return static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  };
  const int file = open();
  const bool in_kernel = event.type == PERF_TYPE_SOFTWARE && (event.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                              event.config == PERF_COUNT_SW_CPU_MIGRATIONS);
  if (file >= 0 || in_kernel || (errno != EACCES && errno != EPERM)) return Descriptor(file);
  attributes.exclude_kernel = attributes.exclude_hv = 1;
  return Descriptor(open());
}

std::string why_no_counter(int error) {
  if (error == EACCES || error == EPERM) return "the system forbids it; see kernel.perf_event_paranoid";
  const bool absent = error == ENOENT || error == EOPNOTSUPP || error == EINVAL || error == ENODEV;
  return absent ? "this processor or virtual machine does not have it" : std::strerror(error);
}

}  // namespace

std::vector<std::string> parse_counters(std::string_view text) {
  std::vector<std::string> known, names;
  for (const auto& entry : perf_events()) known.push_back(entry.first);
  std::string list = lower_case(text);
  std::ranges::replace(list, '_', '-');
  std::ranges::replace(list, ' ', '+');
  for (std::string& name : parse_patterns(list)) {
    const auto found = std::ranges::find(known, name, [](const std::string& one) { return lower_case(one); });
    if (found != known.end()) {
      name = *found;
    } else if (!raw_event(name)) {
      throw UsageError(fmt::format("'{}' is not a counter; {}", name, spelling_advice(name, known)));
    }
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::uint64_t Counters::Reading::since(const Reading& earlier) const {
  const std::uint64_t rise = value - earlier.value, running = running_ns - earlier.running_ns;
  const std::uint64_t enabled = enabled_ns - earlier.enabled_ns;
  if (running == 0 || running >= enabled) return rise;
  return static_cast<std::uint64_t>(static_cast<double>(rise) * static_cast<double>(enabled) /
                                    static_cast<double>(running));
}

Counters::Counters(const std::vector<std::string>& names) {
  const std::map<std::string, PerfEvent> events = perf_events();
  for (const std::string& name : names) {
    const std::optional<PerfEvent> raw = raw_event(name);
    if (Descriptor file = open_counter(raw ? *raw : events.at(name))) {
      names_.push_back(name);
      files_.push_back(std::move(file));
    } else {
      missing_.push_back({name, why_no_counter(errno)});
    }
  }
}

std::vector<Counters::Reading> Counters::read() const {
  std::vector<Reading> readings(files_.size());
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (::read(files_[i].get(), &readings[i], sizeof(Reading)) != sizeof(Reading)) readings[i] = {};
  }
  return readings;
}

}  // namespace plenum::trace
