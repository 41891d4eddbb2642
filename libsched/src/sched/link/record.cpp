#include "sched/link/record.hpp"

#include "base/replacement.hpp"
#include "base/spelling.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <boost/property_tree/ini_parser.hpp>

#include <algorithm>
#include <cerrno>
#include <sstream>

namespace plenum::sched {
namespace {

constexpr std::size_t largest_record = 64 << 10;

Record parse_record(const base::Descriptor& file) {
  std::string text(largest_record + 1, '\0');
  std::size_t size = 0;
  for (ssize_t got = 0; (got = read(file.get(), text.data() + size, text.size() - size)) > 0;) size += got;
  if (size > largest_record) throw Error("it is not a small file");
  text.resize(size);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) throw Error("it is in UTF-16; save it as UTF-8");
  std::istringstream lines(text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text);
  boost::property_tree::iptree entries;
  try {
    boost::property_tree::read_ini(lines, entries);
  } catch (const boost::property_tree::ini_parser_error& fault) {
    throw Error(fmt::format("it is not key=value lines: in line {}, {}", fault.line(), fault.message()));
  }
  Record record;
  for (const auto& [key, value] : entries) record[base::lower_case(key)] = value.data();
  return record;
}

std::optional<Record> open_record(const std::filesystem::path& path, bool is_private) {
  const base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | (is_private ? 0 : O_NONBLOCK)));
  struct stat status {};
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file || fstat(file.get(), &status) != 0) throw Error(std::generic_category().message(errno));
  if (!S_ISREG(status.st_mode) && !(is_private && S_ISFIFO(status.st_mode))) throw Error("it is not a small file");
  if (is_private && status.st_uid != geteuid()) throw Error("it is another user's; make a copy of your own");
  if (is_private && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    throw Error("others can read or write it; use chmod 600, or if they may have read it, start the job again");
  return parse_record(file);
}

}  // namespace

std::optional<Record> read_record(const std::filesystem::path& file) { return open_record(file, false); }
std::optional<Record> read_private_record(const std::filesystem::path& file) { return open_record(file, true); }

void write_record(const std::filesystem::path& file, const Record& record) {
  boost::property_tree::iptree entries;
  for (auto [key, value] : record) {
    std::ranges::replace(value, '\n', ' ');
    entries.put(key, value);
  }
  std::ostringstream lines;
  boost::property_tree::write_ini(lines, entries);
  const std::string text = lines.str();
  base::publish_private_file(file, std::as_bytes(std::span(text)));
}

}  // namespace plenum::sched
