#include "farm/office/job_log.hpp"

#include "base/spelling.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <map>
#include <thread>

namespace plenum::farm {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view log_header = "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
/// The keepers of a farm that was just killed hold the lock until its commands are dead.
constexpr auto lock_patience = 2s;

struct Entry {
  std::uint64_t number = 0;
  bool succeeded = false;
  std::string command;
};

template <class T>
bool parse_whole(std::string_view text, T& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size();
}

std::optional<Entry> parse_entry(std::string_view line) {
  std::array<std::string_view, 8> fields;
  for (std::string_view& field : fields) {
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) return std::nullopt;
    field = trimmed(line.substr(0, tab));
    line.remove_prefix(tab + 1);
  }
  Entry entry;
  int status = 0, signal = 0;
  if (!parse_whole(fields[0], entry.number) || !parse_whole(fields[6], status) || !parse_whole(fields[7], signal))
    return std::nullopt;
  entry.succeeded = status == 0 && signal == 0;
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  while (line.ends_with('\r')) line.remove_suffix(1);
  entry.command = line;
  std::ranges::replace(entry.command, '\0', '\n');
  return entry;
}

bool is_header(std::string_view line) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line = trimmed(line);
  return line.size() == log_header.size() && lower_case(line) == lower_case(log_header);
}

/// What a log says of each row. As in GNU parallel, a row that has ever succeeded stays done.
class History {
 public:
  enum class State : std::uint8_t { unknown, failed, failed_otherwise, succeeded };

  History(const Sweep& sweep, const Settings& settings) : sweep_(sweep), settings_(settings), states_(sweep.size()) {}

  bool fits(const Entry& entry) const {
    const auto row = sweep_.row_of(entry.number);
    return row ? sweep_.is_command(*row, entry.command) : sweep_.is_blank(entry.command);
  }

  void add(const Entry& entry, std::uint64_t line) {
    const auto row = sweep_.row_of(entry.number);
    if (fits(entry)) {
      if (row && states_[*row] != State::succeeded) states_[*row] = entry.succeeded ? State::succeeded : State::failed;
      return;
    }
    // A command that failed may have been mended, or taken out. It must then run, unless a later entry says it has.
    if (entry.succeeded) throw changed(entry, line);
    if (!row || states_[*row] != State::unknown) return;
    states_[*row] = State::failed_otherwise;
    if (mended_.size() < 1000) mended_.emplace(*row, std::pair(entry, line));
  }

  Agenda agenda() const {
    Agenda agenda;
    std::uint64_t mended = 0;
    for (std::uint32_t row = 0; row < states_.size(); ++row) {
      const State state = states_[row];
      if (state == State::failed_otherwise && settings_.resume == Resume::unfinished) {
        const auto found = mended_.find(row);
        throw found != mended_.end() ? changed(found->second.first, found->second.second)
                                     : BadLine(1, "the input has changed: to run its mended rows, use --resume-failed");
      }
      mended += state == State::failed_otherwise ? 1 : 0;
      if (state == State::failed && settings_.resume == Resume::unfinished) {
        ++agenda.failed_before;
      } else if (state != State::succeeded) {
        agenda.rows.push_back(row);
      }
    }
    if (mended > 0) fmt::print(stderr, "plenum-farm: {} of the failed commands changed since the log\n", mended);
    return agenda;
  }

 private:
  BadLine changed(const Entry& entry, std::uint64_t line) const {
    const auto row = sweep_.row_of(entry.number);
    const std::string now = row ? fmt::format("line {} of {} gives `{}`", sweep_.line(*row), settings_.input_name(),
                                              excerpt(sweep_.command(*row)))
                                : fmt::format("{} has no such command", settings_.input_name());
    return {line, fmt::format("the input has changed: command {} was `{}`, and now {}. {}", entry.number,
                              excerpt(entry.command), now,
                              entry.succeeded ? "Undo the change and add new rows at the end, or start a new log"
                                              : "To run it again, use --resume-failed")};
  }

  const Sweep& sweep_;
  const Settings& settings_;
  std::vector<State> states_;
  std::map<std::size_t, std::pair<Entry, std::uint64_t>> mended_;
};

}  // namespace

JobLog::JobLog(const Settings& settings)
    : settings_(settings), path_(settings.joblog), appends_(settings.resume != Resume::no) {
  if (settings.joblog.starts_with('+')) {
    path_ = settings.joblog.substr(1);
    appends_ = true;
  }
  if (!path_.empty() || settings.results.empty()) return;
  path_ = std::filesystem::path(settings.results) / ".joblog";
  std::error_code missing;
  if (appends_ && !std::filesystem::exists(path_, missing) && !std::filesystem::is_empty(settings.results, missing) &&
      !missing) {
    throw UsageError(fmt::format("{} has no log of its own: name the earlier run's with --joblog", settings.results));
  }
}

void JobLog::lock() {
  if (path_.empty()) return;
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_)
    throw UsageError(fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
  if (!std::filesystem::is_regular_file(path_)) return;
  // Some parallel file systems have no locks, and give another error.
  const Clock::time_point limit = Clock::now() + lock_patience;
  while (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (Clock::now() > limit)
      throw UsageError(fmt::format("{} is in use by another farm: wait for it, or stop it", path_.string()));
    std::this_thread::sleep_for(10ms);
  }
}

Agenda JobLog::read(const Sweep& sweep) {
  History history(sweep, settings_);
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path_, missing)) return history.agenda();
  std::ifstream file(path_, std::ios::binary);
  if (!file) throw_system_error("read", path_);
  try {
    std::string line(log_header.size() + 16, '\0');
    line.resize(file.read(line.data(), static_cast<std::streamsize>(line.size())).gcount());
    if (line.empty()) return history.agenda();
    line.resize(std::min(line.find('\n'), line.size()));
    // With a + GNU parallel writes no header.
    const bool is_bare = std::ranges::count(line, '\t') >= 4 && std::isdigit(static_cast<unsigned char>(line[0])) != 0;
    if (!is_header(line) && !(is_bare && appends_))
      throw BadLine(1, "it is not the header of a job log, so the file is left alone: name another");
    if (!appends_) return history.agenda();

    file.clear();
    file.seekg(0);
    for (std::uint64_t number = 1; std::getline(file, line); ++number) {
      const bool is_whole = !file.eof();
      const std::optional<Entry> entry = parse_entry(line);
      const bool resumes = settings_.resume != Resume::no;
      if (!is_whole && number > 1 && !(entry && (!resumes || history.fits(*entry)))) break;  // torn by a crash
      if (!entry && !is_header(line) && !trimmed(line).empty())
        throw BadLine(number, "it lacks a job log's nine columns, or its whole numbers: mend or remove the line");
      if (entry && resumes) history.add(*entry, number);
      kept_bytes_ += line.size() + (is_whole ? 1 : 0);
      lacks_line_end_ = !is_whole;
    }
    if (file.bad()) throw_system_error("read", path_);
    return history.agenda();
  } catch (const BadLine& error) {
    throw UsageError(fmt::format("{}, {}", path_.string(), error.what()));
  }
}

void JobLog::begin() {
  if (!file_) return;
  if (std::filesystem::is_regular_file(path_) && ftruncate(file_.get(), static_cast<off_t>(kept_bytes_)) != 0)
    throw_system_error("truncate", path_);
  if (kept_bytes_ == 0) write(fmt::format("{}\n", log_header));
  if (lacks_line_end_) write("\n");
}

void JobLog::add(std::uint64_t number, const Ending& ending, std::uint64_t output_bytes, std::string command) {
  std::ranges::replace(command, '\n', '\0');
  write(fmt::format("{}\t{}\t{:.3f}\t{:10.3f}\t0\t{}\t{}\t{}\t{}\n", number, ending.host, ending.start, ending.seconds,
                    output_bytes, ending.status, ending.signal, command));
}

void JobLog::write(std::string_view text) {
  while (file_ && !text.empty()) {
    const ssize_t written = ::write(file_.get(), text.data(), text.size());
    if (written < 0 && errno != EINTR) throw_system_error("write", path_);
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

}  // namespace plenum::farm
