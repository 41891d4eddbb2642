#pragma once

#include "module.hpp"
#include "trace/read/trace.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace plenum::python {

/// A trace's files as they were when it was opened. A scan may add to its problems, so threads take turns.
struct OpenTrace {
  explicit OpenTrace(trace::Trace opened) : files(std::move(opened)) {}

  /// Calls work(files) without the GIL.
  template <class F>
  auto operator()(const F& work) {
    const py::gil_scoped_release waits;
    const std::scoped_lock lock(mutex);
    return work(files);
  }

  trace::Trace files;
  std::mutex mutex;
};

/// A scan that gives its rows when it is asked. It is parked on a thread of its own, which runs only during a call.
class Rows {
 public:
  Rows(std::shared_ptr<OpenTrace>, trace::Scan);
  ~Rows();
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  /// The memory of each chosen column, with `most` rows unless the scan ends first.
  py::dict read(std::size_t most);

 private:
  void scan();
  void offer(const trace::EventTable*);
  void advance();

  const std::shared_ptr<OpenTrace> trace_;
  trace::Scan scan_;
  const trace::EventTable* table_ = nullptr;
  std::size_t taken_ = 0;  // of the table's rows
  std::exception_ptr failure_;
  bool is_wanted_ = true, has_ended_ = false;

  std::mutex mutex_;
  std::condition_variable turned_;
  bool is_scanning_ = false;  // whose turn it is
  std::thread thread_;
};

}  // namespace plenum::python
