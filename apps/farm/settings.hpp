#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace plenum::farm {

using Words = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

/// A fixed time, or a multiple of the median time of the commands that have succeeded. Zero is no limit.
struct Timeout {
  std::chrono::nanoseconds fixed{};
  double of_median = 0;
};

enum class Resume : std::uint8_t { no, unfinished, failed_too };
constexpr Resume last_of(Resume /*tag*/) { return Resume::failed_too; }

/// What the command line says.
struct Settings {
  std::string input = "-";
  bool is_table = false, has_header = true;
  char separator = 0;             ///< 0 has it found
  std::uint64_t header_line = 0;  ///< likewise
  Words pattern{};                ///< the words after --
  std::string shell = "/bin/sh";

  std::uint64_t jobs = 0, cores = 0;  ///< 0 if not given
  std::uint64_t tries = 1;
  Timeout timeout{};

  std::string joblog{}, results{};
  Resume resume = Resume::no;
  bool keep_order = false, json = false, progress = false;

  /// For messages.
  std::string input_name() const { return input == "-" ? "standard input" : input; }
  auto fields() {
    return std::tie(input, is_table, has_header, separator, header_line, pattern, shell, jobs, cores, tries, timeout,
                    joblog, results, resume, keep_order, json, progress);
  }
};

// These throw UsageError.

/// "90", "1.5", "1h30m", "250ms" or "200%".
Timeout parse_timeout(std::string_view text);
/// One character, or "tab" or "\t".
char parse_separator(std::string_view text);
/// Refuses options that cannot work together.
void check(const Settings& settings);

}  // namespace plenum::farm
