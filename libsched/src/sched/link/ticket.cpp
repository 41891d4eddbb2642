#include "sched/link/ticket.hpp"

#include "base/options.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <sstream>

namespace plenum::sched {
namespace {

template <std::size_t N>
void read_hex(const Record& record, const char* name, std::array<unsigned char, N>& bytes) {
  const auto entry = record.find(name);
  if (entry == record.end() || entry->second.size() != 2 * N ||
      entry->second.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    throw Error(fmt::format("it has no line '{}=' with {} hexadecimal digits; copy it again", name, 2 * N));
  }
  boost::algorithm::unhex(entry->second, bytes.begin());
}

Address address_in(const std::string& text) try {
  const std::size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (colon == std::string::npos || host.empty()) throw UsageError("");
  return {host, static_cast<std::uint16_t>(base::parse_count(text.substr(colon + 1), 1, 65535))};
} catch (const UsageError&) {
  throw Error("one of its addresses is not HOST:PORT");
}

std::optional<Record> invitation_at(const std::filesystem::path& file) try {
  std::optional<Record> record = read_record(file);
  std::error_code unknown;
  if (record && !std::filesystem::is_empty(file, unknown)) ticket_in(*record);
  return record;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

Record record_of(const Ticket& ticket) {
  std::string addresses;
  for (const Address& address : ticket.addresses) addresses += (addresses.empty() ? "" : " ") + address.text();
  return {{"addresses", addresses},
          {"id", fmt::format("{:02x}", fmt::join(ticket.key.id, ""))},
          {"key", fmt::format("{:02x}", fmt::join(ticket.key.secret, ""))}};
}

Ticket ticket_in(const Record& record) {
  Ticket ticket;
  std::string list = record.contains("addresses") ? record.at("addresses") : "";
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  for (std::string word; words >> word;) ticket.addresses.push_back(address_in(word));
  if (ticket.addresses.empty()) throw Error("it has no line 'addresses='");
  read_hex(record, "id", ticket.key.id);
  read_hex(record, "key", ticket.key.secret);
  return ticket;
}

Ticket read_invitation(const std::filesystem::path& file) try {
  const std::optional<Record> record = read_private_record(file);
  if (!record) throw Error("there is no such file; a job writes it as it starts, and removes it as it ends");
  return ticket_in(*record);
} catch (const Error& error) {
  throw UsageError(fmt::format("cannot use the invitation '{}': {}", file.string(), error.what()));
}

PostedInvitation::PostedInvitation(const std::filesystem::path& file, const Ticket& ticket)
    : record_(record_of(ticket)) {
  std::error_code error;
  file_ = std::filesystem::absolute(file, error);
  const auto status = std::filesystem::symlink_status(file_, error);
  if (std::filesystem::exists(status) && !(std::filesystem::is_regular_file(status) && invitation_at(file_)))
    throw ResourceError(fmt::format("invite: '{}' exists and is no invitation; name another file", file.string()));
  // The processes of a job that has just been killed take a moment to go.
  if (base::stays_locked(file_, std::chrono::steady_clock::now() + std::chrono::seconds(2)))
    throw ResourceError(fmt::format("invite: '{}' is a running job's invitation; name another file", file.string()));
  write_record(file_, record_);
  lock_ = base::Descriptor(open(file_.c_str(), O_RDWR | O_CLOEXEC));
  flock(lock_.get(), LOCK_EX);
}

PostedInvitation::~PostedInvitation() {
  std::error_code ignored;
  if (invitation_at(file_) == record_) std::filesystem::remove(file_, ignored);
}

}  // namespace plenum::sched
