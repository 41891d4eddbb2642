#include "farm/office/printer.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

namespace plenum::farm {
namespace {

constexpr std::size_t most_ready = 1024, most_ready_bytes = 256 << 20;
/// Between two looks at the workers.
constexpr int most_writes = 16;

}  // namespace

Printer::Printer(std::uint64_t tasks, bool keeps_order, std::array<int, 2> files, Printed printed)
    : keeps_order_(keeps_order), files_(files), printed_(std::move(printed)), finished_(keeps_order ? tasks : 0) {
  for (std::size_t i = 0; i < 2; ++i) {
    struct stat status {};
    is_regular_[i] = fstat(files[i], &status) == 0 &&
                     (S_ISREG(status.st_mode) || (S_ISCHR(status.st_mode) && isatty(files[i]) == 0));
  }
}

void Printer::begin(std::uint64_t task) {
  if (auto earlier = unready_.extract(task)) {
    for (Spool::Text& text : earlier.mapped().texts) spool_.drop(text);
  }
}

void Printer::add(std::uint64_t task, Bytes out, Bytes err) {
  if (out.empty() && err.empty()) return;
  Output& output = unready_[task];
  spool_.append(output.texts[0], out);
  spool_.append(output.texts[1], err);
}

void Printer::finish(std::uint64_t task, const Ending& ending) {
  if (const auto found = unready_.find(task); found == unready_.end()) {
    printed_(task, ending, 0);
  } else {
    found->second.task = task;
    found->second.ending = ending;
    if (!keeps_order_) enqueue(std::move(unready_.extract(found).mapped()));
  }
  if (!keeps_order_) return;
  for (finished_[task] = true; next_in_order_ < finished_.size() && finished_[next_in_order_]; ++next_in_order_) {
    if (auto next = unready_.extract(next_in_order_)) enqueue(std::move(next.mapped()));
  }
}

void Printer::enqueue(Output output) {
  ready_bytes_ += output.size();
  ready_.push_back(std::move(output));
}

bool Printer::has_room() const { return ready_.size() < most_ready && ready_bytes_ < most_ready_bytes; }

std::size_t Printer::held_back() const {
  return std::ranges::count_if(unready_, [&](const auto& entry) { return keeps_order_ && finished_[entry.first]; });
}

void Printer::pump() {
  for (int writes = 0; !ready_.empty();) {
    Output& output = ready_.front();
    if (part_written_ < part_.size()) {
      if (++writes > most_writes || !write_some()) return;
      continue;
    }
    part_written_ = 0;
    spool_.read(output.texts[stream_], part_);
    if (!part_.empty()) continue;
    stream_ = 1 - stream_;
    if (stream_ == 1) continue;
    printed_(output.task, output.ending, output.texts[0].size());
    ready_bytes_ -= output.size();
    for (Spool::Text& text : output.texts) spool_.drop(text);
    ready_.pop_front();
  }
}

/// The descriptor is shared with other processes, so it stays blocking. A pipe that is ready takes PIPE_BUF at once.
bool Printer::write_some() {
  const bool is_regular = is_regular_[stream_];
  pollfd file{files_[stream_], POLLOUT, 0};
  if (!is_regular && poll(&file, 1, 0) <= 0) return false;
  const std::size_t left = part_.size() - part_written_;
  const ssize_t written =
      write(file.fd, part_.data() + part_written_, is_regular ? left : std::min<std::size_t>(left, PIPE_BUF));
  if (written < 0 && errno != EINTR && errno != EAGAIN)
    throw_system_error("write", file.fd == STDERR_FILENO ? "standard error" : "standard output");
  if (written <= 0) return false;
  part_written_ += written;
  if (!is_regular) at_line_start_ = part_[part_written_ - 1] == '\n';
  return true;
}

}  // namespace plenum::farm
