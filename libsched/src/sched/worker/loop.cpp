#include "sched/worker/loop.hpp"

#include <plenum/error.hpp>

#include <utility>

namespace plenum::sched {
namespace {

class TaskScope {
 public:
  TaskScope(dsm::Port& port, TaskLog& writes) : port_(port) { port.divert(writes); }
  TaskScope(const TaskScope&) = delete;
  TaskScope& operator=(const TaskScope&) = delete;
  ~TaskScope() { port_.restore(); }

 private:
  dsm::Port& port_;
};

}  // namespace

Workbench workbench_of(dsm::Port& port) {
  return {.scratch = port.scratch(),
          .send = [&port](base::Bytes message) { port.send(message); },
          .recorder = port.recorder(),
          .release = [&port] { port.release(); },
          .resolve = [&port, found = dsm::Port::Resolution()](
                         const auto& objects) mutable { return (found = port.resolve(objects)).objects; }};
}

void Loop::leave() {
  worker_.leave();
  while (!worker_.finished()) worker_.receive(wait());
}

void Loop::run(const ProgressCallback& progress) {
  try {
    work(progress);
  } catch (...) {
    // The outcome must not be left in the inbox for the next run. If the port itself has failed, this throws too.
    leave();
    throw;
  }
}

void Loop::work(const ProgressCallback& progress) {
  if (progress) worker_.watch();
  while (!worker_.finished()) {
    if (!arrived_) arrived_ = port_.poll();
    if (!arrived_ && worker_.report_due()) {
      worker_.report();
    } else if (!arrived_ && worker_.can_compute()) {
      compute();
    } else if (const auto news = worker_.receive(wait())) {
      progress(news->done, news->total);
      worker_.watch();
    }
  }
}

/// Runs neighbouring tasks until there is something to read or to say.
void Loop::compute() {
  std::optional<TaskScope> scope(std::in_place, port_, worker_.writes());
  const Interval batch = worker_.agenda().front().tasks;
  const bool copy = worker_.agenda().front().copy;
  const std::uint64_t chunk = worker_.agenda().front().chunk;
  const trace::Started started = recorder_ != nullptr ? recorder_->begin(trace::State::task) : trace::Started{};
  std::uint64_t done = 0;
  for (auto start = port_.now(); !arrived_; arrived_ = port_.poll()) {
    const std::uint64_t tasks = worker_.compute();
    const auto end = port_.now();
    worker_.computed(tasks, end - std::exchange(start, end));
    done += tasks;
    if (done == batch.size() || worker_.report_due() || !worker_.can_compute()) break;
  }
  scope.reset();
  if (std::exchange(worker_.writes().bypassed, false)) port_.release();
  if (recorder_ == nullptr) return;
  if (done == 0) return recorder_->leave(started);
  const bool continues = std::exchange(traced_chunk_, chunk) == chunk;
  recorder_->end(started, trace::Kind::chunk, pool_,
                 {.offset = batch.begin, .bytes = serial_, .span = done, .peer = (copy ? 1 : 0) | (continues ? 2 : 0)});
}

base::Buffer Loop::wait() {
  if (arrived_) return *std::exchange(arrived_, {});
  if (recorder_ == nullptr) return port_.receive();
  const trace::Started started = recorder_->begin(trace::State::pool);
  base::Buffer message = port_.receive();
  recorder_->end(started, trace::Kind::pool_wait, pool_, {.bytes = serial_});
  return message;
}

}  // namespace plenum::sched
