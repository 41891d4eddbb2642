#include "farm/input/text.hpp"

#include "base/file.hpp"
#include "base/socket.hpp"
#include "farm/messages.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace plenum::farm {

BadLine::BadLine(std::uint64_t line, std::string_view problem)
    : UsageError(fmt::format("line {}: {}", line, problem)) {}

Buffer read_input(const Settings& settings) {
  constexpr std::size_t piece = 1 << 16;
  const auto unreadable = [&] {
    return UsageError(fmt::format("cannot read {}: {}", settings.input_name(), std::generic_category().message(errno)));
  };
  const Descriptor file(settings.input == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(settings.input.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw unreadable();

  Buffer text;
  for (std::size_t line_start = 0; text.size() - line_start <= longest_row + piece;) {
    const std::size_t before = text.size();
    const ssize_t got = read(file.get(), text.grow(piece), piece);
    text.truncate(before + std::max<ssize_t>(got, 0));
    if (got < 0 && errno != EINTR && errno != EAGAIN) throw unreadable();
    if (got < 0) wait_on(file.get(), POLLIN, std::chrono::seconds(1));
    const std::string_view added = text_of(text).substr(before);
    if (got == 0 || added.find('\0') != std::string_view::npos) break;
    if (const auto end = added.find_last_of("\r\n"); end != std::string_view::npos) line_start = before + end + 1;
    if (text.size() > most_input_bytes)
      throw UsageError(fmt::format("{} has more than 1 GiB: split it", settings.input_name()));
  }
  return text;
}

void tidy(Buffer& text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  const std::string_view raw = text_of(text);
  if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF")) throw BadLine(1, "it is UTF-16: save it as UTF-8");
  if (const auto zero = raw.find('\0'); zero != std::string_view::npos) {
    throw BadLine(1 + std::ranges::count(raw.substr(0, zero), '\n'),
                  "it has a zero byte, so it is not plain text: save it as UTF-8 text or CSV");
  }
  if (raw.find('\r') == std::string_view::npos && raw.find(mark) == std::string_view::npos) return;

  // Files that were joined have a mark at the start of each.
  const bool only_returns = raw.find('\n') == std::string_view::npos;
  char* const kept = reinterpret_cast<char*>(text.data());
  std::size_t size = 0;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    if ((size == 0 || kept[size - 1] == '\n') && raw.substr(at).starts_with(mark)) {
      at += mark.size() - 1;
      continue;
    }
    const char letter = only_returns && raw[at] == '\r' ? '\n' : raw[at];
    while (letter == '\n' && size > 0 && kept[size - 1] == '\r') --size;
    kept[size++] = letter;
  }
  while (size > 0 && kept[size - 1] == '\r') --size;
  text.truncate(size);
}

void add_row(std::vector<Row>& rows, Row row) {
  if (row.size > longest_row) {
    throw BadLine(row.line,
                  fmt::format("the row has more than {} bytes: put its data in a file, and name that", longest_row));
  }
  if (rows.size() == most_rows) throw BadLine(row.line, fmt::format("there are over {} rows: split them", most_rows));
  rows.push_back(row);
}

std::string_view trimmed(std::string_view text) {
  // Spreadsheets and web pages also pad with no-break spaces.
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\xC2\xA0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' '; }, ' ');
  return text.size() > longest ? shown + "..." : shown;
}

}  // namespace plenum::farm
