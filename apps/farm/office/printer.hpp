#pragma once

#include "farm/messages.hpp"
#include "farm/office/spool.hpp"

#include <array>
#include <deque>
#include <functional>
#include <map>

namespace plenum::farm {

/// Prints each ended command's output whole, and never waits for a slow reader. Its calls throw ResourceError.
class Printer {
 public:
  /// Called once all of a command's output has been written.
  using Printed = std::function<void(std::uint64_t task, const Ending&, std::uint64_t output_bytes)>;

  /// `files` get the commands' standard output and standard error.
  Printer(std::uint64_t tasks, bool keeps_order, std::array<int, 2> files, Printed printed);

  /// Drops what has come from the task.
  void begin(std::uint64_t task);
  void add(std::uint64_t task, Bytes out, Bytes err);
  void finish(std::uint64_t task, const Ending& ending);

  /// The descriptor that has to take something, or -1.
  int awaited() const { return ready_.empty() ? -1 : files_[stream_]; }
  /// Writes some of what the descriptors will take.
  void pump();
  bool has_room() const;
  /// How many commands have ended, and wait for an earlier one.
  std::size_t held_back() const;
  /// Whether the last thing written was a whole line, or went to a file.
  bool is_at_line_start() const { return at_line_start_; }

 private:
  struct Output {
    std::array<Spool::Text, 2> texts{};
    std::uint64_t task = 0;
    Ending ending{};

    std::uint64_t size() const { return texts[0].size() + texts[1].size(); }
  };

  void enqueue(Output output);
  bool write_some();

  bool keeps_order_;
  std::array<int, 2> files_;
  std::array<bool, 2> is_regular_{};
  Printed printed_;
  Spool spool_;
  std::map<std::uint64_t, Output> unready_;  // of commands that run, or whose turn has not come
  std::vector<bool> finished_;
  std::uint64_t next_in_order_ = 0;
  std::deque<Output> ready_;
  std::uint64_t ready_bytes_ = 0;
  std::size_t stream_ = 0;  // of the first that is ready
  std::string part_;
  std::size_t part_written_ = 0;
  bool at_line_start_ = true;
};

}  // namespace plenum::farm
