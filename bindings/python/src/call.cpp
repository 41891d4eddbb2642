#include "call.hpp"

#include <plenum/error.hpp>

namespace plenum::python {
namespace {

struct Depth {
  int calls = 0;
  bool handles_signals = false;
};
thread_local Depth depth;

}  // namespace

void Call::make(Rank& rank, detail::FunctionRef<void()> work) {
  Depth& mine = depth;
  if (mine.handles_signals)
    throw UsageError("a signal's handler cannot call Plenum during a wait; set a flag, or raise");
  if (rank.is_closing) throw UsageError("the runtime is closed; finish with its objects before its block ends");
  if (rank.was_interrupted) throw UsageError("a call was interrupted, so this runtime can only be closed");
  if (rank.is_forked) throw UsageError("a child of fork() cannot use Plenum's objects; pass it their values");

  Call call(rank);
  Waiter* outer = install(&call);
  ++rank.calls;
  ++mine.calls;
  std::exception_ptr failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  call.take();
  --mine.calls;
  --rank.calls;
  install(outer);
  if (call.interruption_) std::rethrow_exception(call.interruption_);
  if (call.gives_up_) throw UsageError("another thread closed the runtime during this call");
  if (failure) std::rethrow_exception(failure);
}

bool Call::is_nested() { return depth.calls > 0; }

void Call::let_go() {
  if (away_ == nullptr) away_ = PyEval_SaveThread();
}

void Call::take() {
  if (away_ != nullptr) PyEval_RestoreThread(std::exchange(away_, nullptr));
}

void Call::enter_python(detail::FunctionRef<void()> code) {
  take();
  struct Absence {
    Waiter* waiter = install(nullptr);
    ~Absence() { install(waiter); }
  } const absence;
  code();
}

void Call::give_up() {
  if (!std::exchange(gives_up_, true)) interruption_ = std::current_exception();
  rank_.was_interrupted = true;
}

void Call::after_sleep() noexcept {
  gives_up_ |= rank_.is_closing;
  if (gives_up_) return;
  depth.handles_signals = true;
  try {
    enter_python([] { check_signals(); });
  } catch (const py::error_already_set&) {
    give_up();
  }
  depth.handles_signals = false;
  let_go();
}

}  // namespace plenum::python
