#include "farm/office/office.hpp"

#include "common/command_line.hpp"
#include "farm/run/environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace plenum::farm {
namespace {

using namespace std::chrono_literals;

constexpr auto tick_period = 100ms;
/// After a signal, for a slow reader to take the output of the commands that had ended.
constexpr auto last_flush = 2s;

std::string commands(std::uint64_t count) { return fmt::format("{} command{}", count, count == 1 ? "" : "s"); }

std::string how_to_resume(const Settings& settings) {
  if (settings.joblog.empty() && settings.results.empty())
    return "Nothing was logged: give --joblog FILE next time, and --resume can go on from it";
  if (settings.resume != Resume::no) return "To resume, run the same command again";
  return "To resume, run the same command with --resume";
}

}  // namespace

Office::Office(Settings settings, Buffer input, Clerk::Send send)
    : books_(std::move(settings), std::move(input)),
      clerk_(books_.tasks(), books_.settings(), books_, std::move(send)),
      progress_("plenum-farm", books_.tasks()) {
  if (books_.settings().progress) progress_.show_anywhere();
}

template <class F>
void Office::guarded(F work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (error_.empty()) error_ = error.what();
    clerk_.stop();
  }
}

void Office::receive(int worker, const ToClerk& message) {
  // After a failed write a command's output may have a gap, so no more is recorded.
  const bool is_news = message.kind == ToClerk::Kind::output || message.kind == ToClerk::Kind::ended;
  if (error_.empty() || !is_news) guarded([&] { clerk_.receive(worker, message, Clock::now()); });
}

void Office::say(const std::string& text) {
  if (!signals_.await_writable(STDERR_FILENO)) return;
  progress_.erase();
  std::fputs(fmt::format("plenum-farm: {}\n", text).c_str(), stderr);
}

/// It says so at once, since a launcher may soon follow with SIGKILL.
void Office::notice_signal() {
  if (signal_ != 0 || (signal_ = signals_.received()) == 0) return;
  clerk_.stop();
  flush_until_ = Clock::now() + last_flush;
  say(fmt::format("stopping on {}. {}.", signal_ == SIGINT ? "Ctrl-C" : fmt::format("signal {}", signal_),
                  how_to_resume(books_.settings())));
}

void Office::wait(std::vector<pollfd>& sources) {
  Printer& printer = books_.printer();
  sources.push_back({error_.empty() ? printer.awaited() : -1, POLLOUT, 0});
  sources.push_back({signal_ == 0 ? signals_.descriptor() : -1, POLLIN, 0});
  poll_until(sources, Clock::now() + tick_period);
  const bool can_print = sources[sources.size() - 2].revents != 0;
  if (sources.back().revents != 0) notice_signal();
  sources.resize(sources.size() - 2);

  if (can_print) {
    progress_.erase();
    guarded([&] { printer.pump(); });
  }
  guarded([&] { clerk_.tick(Clock::now()); });
  const Tally& tally = books_.tally();
  if (printer.awaited() >= 0 || !printer.is_at_line_start() || is_stopped()) return;
  const std::uint64_t ended = tally.succeeded + tally.failed;
  progress_.update(ended, fmt::format(", {} of {} done, {} failed", ended, tasks(), tally.failed));
}

Verdict Office::conclude() {
  notice_signal();
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  if (!is_stopped()) guarded([&] { clerk_.fail_rest({host_name(), now, 0, -1, SIGKILL}); });
  for (std::vector<pollfd> none; error_.empty() && books_.printer().awaited() >= 0 && Clock::now() < flush_until_;)
    wait(none);
  progress_.erase();

  const Tally& tally = books_.tally();
  for (const std::string& failure : tally.failures) say(failure);
  if (tally.left_processes > 0) {
    say(fmt::format("{} left processes in the background, which were killed: end such a command with `wait`",
                    commands(tally.left_processes)));
  }
  if (const std::size_t held = books_.printer().held_back(); held > 0)
    say(fmt::format("-k held back {} that had ended, to run again: --results keeps output at once", commands(held)));
  if (tally.failed_before > 0)
    say(fmt::format("skipped {} that had failed before: --resume-failed tries again", commands(tally.failed_before)));
  if (books_.settings().json && signals_.await_writable(STDOUT_FILENO)) {
    to_json(tally).print();
    if (std::fflush(stdout) != 0 && error_.empty()) error_ = "cannot write standard output";
  }

  const std::uint64_t left = tasks() - tally.succeeded - tally.failed;
  if (!error_.empty()) return {app::failure, fmt::format("{}. Stopped with {} to go", error_, commands(left))};
  if (signal_ != 0 && left > 0) return {128 + signal_, fmt::format("stopped with {} to go", commands(left))};
  if (tally.failed > 0) return {app::failure, fmt::format("{} of {} failed", tally.failed, commands(tasks()))};
  return {};
}

app::Json to_json(const Tally& tally) {
  return app::Json::object(
      {{"tasks", tally.tasks}, {"succeeded", tally.succeeded}, {"failed", tally.failed}, {"skipped", tally.skipped}});
}

}  // namespace plenum::farm
