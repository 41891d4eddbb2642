#include "common/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

namespace plenum::app {
namespace {

// mpirun gives each rank a pipe for standard error, so what matters is where mpirun's own goes.
bool errors_reach_a_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return false;
  std::error_code unreadable;
  const std::string device = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), unreadable);
  return device.starts_with("/dev/pts/") || device.starts_with("/dev/tty");
}

}  // namespace

Progress::Progress(std::string label, std::uint64_t total, bool shown)
    : label_(std::move(label)), total_(total), shown_(shown && errors_reach_a_terminal()) {}

Progress::~Progress() { erase(); }

void Progress::erase() {
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

void Progress::update(std::uint64_t done, std::string_view note) {
  if (!shown_ || done == 0) return;
  const Clock::time_point now = Clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(200);
  drawn_ = true;
  const double share = static_cast<double>(done) / static_cast<double>(std::max(total_, done));
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
  fmt::print(stderr, "\r{}: {:3.0f}%{}, about {:.0f} s left\033[K", label_, 100 * share, note, seconds_left);
}

}  // namespace plenum::app
