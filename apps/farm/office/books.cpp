#include "farm/office/books.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace plenum::farm {
namespace {

constexpr std::size_t failures_named = 10;

std::string describe(const Ending& ending) {
  if (ending.status < 0 && ending.signal == SIGKILL) return "was given up, since its workers died";
  if (ending.status < 0) return fmt::format("timed out on {}", ending.host);
  if (ending.signal != 0) return fmt::format("died of signal {} on {}", ending.signal, ending.host);
  return fmt::format("exited with {} on {}", ending.status, ending.host);
}

}  // namespace

Books::Books(Settings settings, Buffer input)
    : settings_(std::move(settings)),
      sweep_(settings_, std::move(input)),
      results_(settings_.results.empty() ? std::nullopt : std::make_optional<Results>(settings_, sweep_)),
      log_(settings_),
      agenda_(open_log()),
      printer_(tasks(), settings_.keep_order, {settings_.json ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO},
               std::bind_front(&Books::record, this)),
      tally_{.tasks = sweep_.size(), .skipped = sweep_.size() - tasks(), .failed_before = agenda_.failed_before} {}

Agenda Books::open_log() {
  std::error_code error;
  if (results_) std::filesystem::create_directories(settings_.results, error);
  if (error) throw UsageError(fmt::format("cannot create {}: {}", settings_.results, error.message()));
  log_.lock();
  Agenda agenda = log_.read(sweep_);
  log_.begin();
  return agenda;
}

ToWorker Books::begin(std::uint64_t task) {
  const std::size_t row = agenda_.rows[task];
  results_ ? results_->begin(row) : printer_.begin(task);
  return {ToWorker::Kind::run, sweep_.number(row), sweep_.words(row)};
}

void Books::add(std::uint64_t task, Bytes out, Bytes err) {
  results_ ? results_->add(agenda_.rows[task], out, err) : printer_.add(task, out, err);
}

void Books::finish(std::uint64_t task, const Ending& ending) {
  if (ending.status < 0 && ending.signal == SIGKILL) begin(task);  // what a lost try printed is not whole
  results_ ? record(task, ending, results_->finish(agenda_.rows[task])) : printer_.finish(task, ending);
}

void Books::record(std::uint64_t task, const Ending& ending, std::uint64_t output_bytes) {
  const std::size_t row = agenda_.rows[task];
  if (log_.descriptor() >= 0) log_.add(sweep_.number(row), ending, output_bytes, sweep_.command(row));
  ++(ending.succeeded() ? tally_.succeeded : tally_.failed);
  tally_.left_processes += ending.left_processes ? 1 : 0;
  if (ending.succeeded() || tally_.failures.size() == failures_named) return;
  tally_.failures.push_back(
      fmt::format("command {} {}: {}", sweep_.number(row), describe(ending), excerpt(sweep_.command(row))));
}

}  // namespace plenum::farm
