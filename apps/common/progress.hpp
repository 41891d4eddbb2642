#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace plenum::app {

/// One line of progress on standard error, drawn only on a terminal and only once a run has lasted a second.
class Progress {
 public:
  /// Give `shown` as true on one rank only.
  Progress(std::string label, std::uint64_t total, bool shown = true);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Erases the line.
  ~Progress();

  /// Cheap enough to call at every step: it redraws five times a second at most.
  void update(std::uint64_t done, std::string_view note = {});
  /// Makes room for other output, until the next redrawing.
  void erase();
  /// For a launcher that hides the terminal.
  void show_anywhere() { shown_ = true; }

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  std::uint64_t total_;
  bool shown_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_draw_ = start_ + std::chrono::seconds(1);
};

}  // namespace plenum::app
