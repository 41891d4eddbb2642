#include "sched/late/registry.hpp"

#include "sched/link/frames.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <sstream>

namespace plenum::sched {
namespace {

namespace fs = std::filesystem;

double number_in(const Record& record, const char* key) {
  const auto entry = record.find(key);
  const std::string text = entry != record.end() ? entry->second : "";
  double value = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end != text.data() + text.size() || !(value >= 0 && value < 0x1p63)) {
    throw Error(fmt::format("it has no number for '{}'", key));
  }
  return value;
}

Listing listing_of(const std::string& name, Record record) {
  if (!is_plain_name(name)) throw Error("that is no machine's name");
  const auto count = [&](const char* key) { return static_cast<std::uint64_t>(number_in(record, key)); };
  Listing listing{{name, count("free"), number_in(record, "speed")}, count("cores"), count("memory"), record["build"]};
  std::ranges::replace(record["labels"], ',', ' ');
  std::istringstream labels(record["labels"]);
  for (std::string label; labels >> label;) listing.machine.labels.push_back(label);
  const double late = static_cast<double>(std::time(nullptr)) - number_in(record, "expires");
  if (late > 0) throw Error(fmt::format("it expired {:.0f} s ago", late));
  return listing;
}

fs::path default_registry() {
  if (const char* chosen = std::getenv("PLENUM_REGISTRY"); chosen != nullptr && *chosen != 0) return chosen;
  if (const char* home = std::getenv("HOME")) return fs::path(home) / ".plenum/registry";
  throw UsageError("there is no registry: set PLENUM_REGISTRY to a directory that the machines share");
}

/// A folder above it may be root's, and others may write to one that is sticky, as /tmp is.
void check_trust(const fs::path& registry) {
  for (fs::path folder = registry; folder.has_relative_path(); folder = folder.parent_path()) {
    struct stat status {};
    const bool above = folder != registry, found = stat(folder.c_str(), &status) == 0;
    const bool owned = found && (status.st_uid == geteuid() || (above && status.st_uid == 0));
    const bool shared = (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 && !(above && (status.st_mode & S_ISVTX) != 0);
    if (owned && !shared) continue;
    throw UsageError(fmt::format("the registry '{}' cannot be trusted, since '{}' {}", registry.string(),
                                 folder.string(),
                                 owned ? "can be written by others: use chmod go-w" : "is missing, or another user's"));
  }
}

}  // namespace

Registry::Registry(const std::string& directory) {
  const fs::path given = directory.empty() ? default_registry() : fs::path(directory);
  fs::path made;
  for (const fs::path& part : given) mkdir((made /= part).c_str(), S_IRWXU);
  std::error_code error;
  path_ = fs::canonical(given, error);
  if (error || !fs::is_directory(path_, error)) {
    throw UsageError(fmt::format("the registry '{}' is not a directory, and cannot be made one", given.string()));
  }
  check_trust(path_);
}

void Registry::check() const { check_trust(path_); }

std::vector<Listing> Registry::list(std::vector<std::string>& warnings) const {
  std::vector<Listing> listings;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (entry.path().extension() != ".machine") continue;
    try {
      if (auto record = read_record(entry.path())) listings.push_back(listing_of(entry.path().stem(), *record));
    } catch (const Error& error) {
      warnings.push_back(fmt::format("skipped '{}': {}", entry.path().string(), error.what()));
    }
  }
  std::ranges::sort(listings, {}, [](const Listing& listing) { return listing.machine.name; });
  return listings;
}

void Registry::advertise(const Listing& listing) const {
  const Machine& machine = listing.machine;
  write_record(path_ / (machine.name + ".machine"),
               {{"build", listing.build},
                {"cores", std::to_string(listing.cores)},
                {"memory", std::to_string(listing.memory)},
                {"speed", fmt::format("{:.0f}", machine.speed)},
                {"free", std::to_string(machine.free)},
                {"labels", fmt::format("{}", fmt::join(machine.labels, ","))},
                {"expires", std::to_string(std::time(nullptr) + listing_life.count())}});
}

void Registry::withdraw(const std::string& machine) const {
  std::error_code ignored;
  fs::remove(path_ / (machine + ".machine"), ignored);
}

DaemonRequest::DaemonRequest(const Registry& registry, const std::string& machine, const std::string& job, int guest,
                             const Ticket& ticket) {
  Record record = record_of(ticket);
  const std::string name = fmt::format("{}@{}-{}", machine, record["id"], guest);
  request_ = registry.path() / (name + ".request");
  reply_ = registry.path() / (name + ".reply");
  record.insert({{"protocol", std::to_string(protocol_version)}, {"job", job}, {"guest", std::to_string(guest)}});
  write_record(request_, record);
}

DaemonRequest::~DaemonRequest() {
  std::error_code ignored;
  fs::remove(request_, ignored);
  fs::remove(reply_, ignored);
}

std::optional<std::string> DaemonRequest::reply() const try {
  std::optional<Record> record = read_record(reply_);
  return record ? std::optional((*record)["declined"]) : std::nullopt;
} catch (const Error& error) {
  return fmt::format("its reply cannot be read: {}", error.what());
}

}  // namespace plenum::sched
