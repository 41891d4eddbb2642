#include "reports.hpp"

#include "dsm/common/notices.hpp"
#include "supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

namespace plenum::launcher {
namespace {

bool is_kill(int status) { return status == 128 + SIGKILL || status == 128 + SIGTERM || status == 128 + SIGHUP; }

}  // namespace

void Reports::read(std::string_view text) {
  pending_ += text;
  while (!pending_.empty()) {
    pass_on(std::min(pending_.find(report_mark[0]), pending_.size()));
    if (!pending_.starts_with(report_mark)) {
      if (report_mark.starts_with(pending_)) return;
      pass_on(1);
      continue;
    }
    const std::size_t end = pending_.find('\n');
    if (end == std::string::npos) return;
    add(pending_.substr(report_mark.size(), end - report_mark.size()));
    pending_.erase(0, end + 1);
  }
}

void Reports::explain(const std::string& reason) {
  fmt::print(stderr, "plenum-run: {}\n", reason);
  if (result.reason.empty()) result.reason = reason;
}

void Reports::pass_on(std::size_t size) {
  constexpr std::size_t longest_line = 4096;
  std::fwrite(pending_.data(), 1, size, stderr);
  for (const char letter : std::string_view(pending_).substr(0, size)) {
    if (letter == '\n' || letter == '\r') {
      overhear(line_);
      line_.clear();
    } else if (line_.size() < longest_line) {
      line_ += letter;
    }
  }
  pending_.erase(0, size);
}

/// Whatever fails after such a loss is taken to fail because of it.
void Reports::note_fatal_loss() {
  has_fatal_loss_ = true;
  result.is_own_fault = has_crash_;
}

void Reports::overhear(std::string_view line) {
  const auto has = [&](std::string_view words) { return line.find(words) != std::string_view::npos; };
  has_saved |= has(dsm::notice::saved);
  has_finished |= has(dsm::notice::finished);
  if (has(dsm::notice::silence)) {
    has_silence = true;
    note_fatal_loss();
  }
  // A rank that aborts may be ended before its supervisor has reported.
  if (has("MPI_ABORT was invoked") || has("called MPI_Abort")) result.is_own_fault |= !has_fatal_loss_;
  if (has("Remote daemon:") && has(" on node ")) {
    result.gone_hosts.emplace(line.substr(line.rfind(' ') + 1));
    note_fatal_loss();
  }
}

void Reports::add(const std::string& report) {
  char letter = 0;
  int status = 0, rank = 0;
  std::string host;
  std::istringstream(report) >> letter >> status >> rank >> host;
  const auto ending = static_cast<Ending>(letter);
  if (ending == Ending::none) return static_cast<void>(++result.hosts[host]);
  ++count;
  if (ending == Ending::succeeded) {
    ++succeeded;
  } else if (ending == Ending::lost || ending == Ending::lost_server) {
    result.lost.push_back(rank);
    has_crash_ |= status > 128 && !is_kill(status) && !has_fatal_loss_;
    result.is_own_fault |= has_crash_;
    if (ending == Ending::lost_server) note_fatal_loss();
  } else if (ending == Ending::unmet) {
    unmet = true;
  } else if (ending != Ending::served) {
    if (status > 128 && (survives_ || result.status == 0)) result.lost.push_back(rank);
    if (status > 128 && result.status == 0) {
      explain(fmt::format("rank {} died of signal {}{}", rank, status - 128,
                          !survives_                ? ""
                          : ending == Ending::fatal ? " before the job could survive that"
                                                    : " after it had closed its runtime, and may have had work left"));
    }
    if (is_kill(status) && !result.is_own_fault) note_fatal_loss();
    result.is_own_fault |= ending != Ending::bereaved && !has_fatal_loss_;
    if (result.status == 0) result.status = status;
  }
  fatal |= ending == Ending::fatal;
}

}  // namespace plenum::launcher
