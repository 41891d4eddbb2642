#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "common/command_line.hpp"

namespace plenum::app {

/// Declares --threads.
void add_threads_option(Command& command, std::uint64_t& threads);
/// What follows "ranks" in a report: " of 4 threads", or nothing for one.
std::string of_threads(std::uint64_t threads);

/// A fixed number of threads that share loops. The one that makes it is the first of them.
class Threads {
 public:
  using Part = std::function<void(std::size_t begin, std::size_t end)>;

  explicit Threads(std::size_t count);

  /// Has each thread call `part` for its even share of the range, unless that is empty, and waits for all. The caller
  /// takes the first share, and rethrows the first exception.
  void share(std::size_t begin, std::size_t end, const Part& part);

 private:
  void help(const std::stop_token& stop, std::size_t thread);
  void do_share(std::size_t thread);

  const std::size_t count_;
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::condition_variable finished_;
  std::size_t begin_ = 0, end_ = 0, loops_ = 0, busy_ = 0;
  const Part* part_ = nullptr;
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;  // last, so that they end first
};

}  // namespace plenum::app
