#include "trace/model/settings.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/spelling.hpp"
#include "plenum/error.hpp"

namespace plenum::trace {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string> split_list(std::string_view text, std::string_view separators) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view item = trimmed(text.substr(0, end)); !item.empty()) items.emplace_back(item);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

std::vector<std::string> split_words(std::string_view text) { return split_list(lower_case(text), ",;+ \t\r\n"); }

std::int32_t parse_rank_number(std::string_view digits, std::string_view item) {
  std::int32_t number = -1;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || end != digits.data() + digits.size() || number < 0) {
    throw UsageError(fmt::format(
        "'{}' is not a rank: write 3, a range such as 0-7, s1 for the server of domain 1, or servers", item));
  }
  return number;
}

std::map<std::string, KindSet> kind_names() {
  std::map<std::string, KindSet> names{
      {"all", all_kinds},
      {"accesses", access_kinds},
      {"reads", read_kinds},
      {"writes", write_kinds},
      {"copies", kinds_of(Kind::copy_fetch, Kind::copy_invalidate, Kind::copy_evict, Kind::transfer)},
      {"memory", kinds_of(Kind::home_alloc, Kind::home_free, Kind::copy_alloc, Kind::copy_free)},
      {"locks", kinds_of(Kind::lock_wait, Kind::lock_hold)},
      {"barriers", kinds_of(Kind::barrier, Kind::fence)},
      {"regions", kinds_of(Kind::region, Kind::counter)},
      {"mpi", kinds_of(Kind::mpi_call)},
      {"tasks", kinds_of(Kind::chunk, Kind::chunk_committed, Kind::chunk_superseded, Kind::chunk_failed,
                         Kind::chunk_lost, Kind::pool_wait, Kind::worker_lost, Kind::worker_joined)}};
  for (std::size_t k = 0; k < kind_count; ++k)
    names.emplace(name_of(static_cast<Kind>(k)), kinds_of(static_cast<Kind>(k)));
  return names;
}

}  // namespace

bool RankSet::contains(std::int32_t rank) const {
  return ranges.empty() || std::any_of(ranges.begin(), ranges.end(), [rank](const auto& range) {
           return range.first <= rank && rank <= range.second;
         });
}

bool path_matches(const std::vector<std::string>& patterns, const std::string& path) {
  return patterns.empty() || std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
           return pattern == path || fnmatch(pattern.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
         });
}

RankSet parse_ranks(std::string_view text) {
  RankSet set;
  for (const std::string& word : split_words(text)) {
    const std::string_view item = word;
    if (item == "all") return {};
    if (item == "servers") {
      set.ranges.emplace_back(std::numeric_limits<std::int32_t>::min(), -1);
    } else if (item.front() == 's') {
      const std::int32_t server = server_rank(parse_rank_number(item.substr(1), item));
      set.ranges.emplace_back(server, server);
    } else {
      const std::size_t dash = item.find('-');
      const std::int32_t first = parse_rank_number(item.substr(0, dash), item);
      const std::int32_t last = dash == std::string_view::npos ? first : parse_rank_number(item.substr(dash + 1), item);
      if (last < first) throw UsageError(fmt::format("the ranks '{}' run backwards: write {}-{}", item, last, first));
      set.ranges.emplace_back(first, last);
    }
  }
  return set;
}

KindSet parse_kinds(std::string_view text) {
  const std::map<std::string, KindSet> names = kind_names();
  KindSet set = 0;
  for (std::string& word : split_words(text)) {
    std::replace(word.begin(), word.end(), '-', '_');
    const auto found = names.find(word);
    if (found == names.end()) {
      std::vector<std::string> known;
      known.reserve(names.size());
      for (const auto& entry : names) known.push_back(entry.first);
      throw UsageError(fmt::format("'{}' is not a kind of event; {}", word, spelling_advice(word, known)));
    }
    set |= found->second;
  }
  return set == 0 ? all_kinds : set;
}

std::vector<std::string> parse_patterns(std::string_view text) {
  std::vector<std::string> patterns = split_list(text, ",;+");
  for (std::string& pattern : patterns) {
    if (pattern.size() > 1 && pattern.back() == '/') pattern.pop_back();
  }
  return patterns;
}

}  // namespace plenum::trace
