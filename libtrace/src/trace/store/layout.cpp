#include "trace/store/layout.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <ctime>
#include <random>

#include "base/file.hpp"

namespace plenum::trace {
namespace {

constexpr const char* run_time_format = "%Y%m%d-%H%M%S.";
constexpr std::int64_t ns_per_second = 1'000'000'000;

template <class T>
std::optional<T> whole_number(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || text.front() == '-') return std::nullopt;
  return number;
}

}  // namespace

NewerFormat::NewerFormat(const std::filesystem::path& file, std::uint64_t version)
    : Error(fmt::format("{} has format version {}, and this Plenum reads up to version {}: use a newer plenum-trace",
                        file.string(), version, format_version)) {}

void name_run(RunInfo& run) {
  run.start_unix_ns = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  const std::time_t seconds = run.start_unix_ns / ns_per_second;
  std::tm utc{};
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), run_time_format, gmtime_r(&seconds, &utc));
  run.name =
      fmt::format("{}{:06}-{:08x}", stamp.data(), run.start_unix_ns % ns_per_second / 1000, std::random_device{}());
}

std::optional<std::int64_t> run_start_ns(const std::string& name) {
  std::tm utc{};
  const char* rest = strptime(name.c_str(), run_time_format, &utc);
  if (rest == nullptr || utc.tm_year < 70 || utc.tm_year > 300) return std::nullopt;
  const auto microseconds = whole_number<std::int64_t>(std::string_view(rest).substr(0, 6));
  if (!microseconds) return std::nullopt;
  return timegm(&utc) * ns_per_second + *microseconds * 1000;
}

std::filesystem::path manager_folder(const std::filesystem::path& run_folder, std::int32_t manager) {
  return run_folder / fmt::format("manager-{}", manager);
}

std::filesystem::path sealed_path(const std::filesystem::path& manager_folder, std::uint32_t sequence) {
  return manager_folder / fmt::format("{:06}.h5", sequence);
}

std::filesystem::path journal_path(const std::filesystem::path& manager_folder, std::uint32_t sequence) {
  return manager_folder / fmt::format("{:06}.journal", sequence);
}

std::optional<std::int32_t> manager_number(const std::filesystem::path& folder) {
  constexpr std::string_view prefix = "manager-";
  const std::string name = folder.filename();
  return name.starts_with(prefix) ? whole_number<std::int32_t>(name.substr(prefix.size())) : std::nullopt;
}

std::optional<std::uint32_t> sequence_number(const std::filesystem::path& file) {
  if (file.extension() != ".h5" && file.extension() != ".journal") return std::nullopt;
  return whole_number<std::uint32_t>(file.stem().string());
}

void create_run_folder(const std::filesystem::path& run_folder) {
  std::error_code error;
  std::filesystem::create_directories(run_folder.parent_path(), error);
  errno = error.value();
  if (error || (mkdir(run_folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)) {
    throw_system_error("write to the trace directory", run_folder.parent_path());
  }
}

}  // namespace plenum::trace
