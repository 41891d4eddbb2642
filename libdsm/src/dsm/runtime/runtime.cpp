#include "dsm/rank/objects/search.hpp"
#include "dsm/runtime/endings.hpp"

#include <plenum/dsm/runtime.hpp>
#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum {
namespace {

using dsm::Process;

dsm::Session& open_session(const Process& process, std::string_view call) {
  dsm::Session& session = *process.session();
  if (!session.is_open()) session.misuse(call, "the runtime is closed; call it before close()");
  return session;
}

}  // namespace

Runtime::Runtime(std::shared_ptr<Process> core)
    : core_(std::move(core)), exceptions_at_start_(std::uncaught_exceptions()) {}

Runtime::Runtime(MPI_Comm comm, std::string_view options)
    : Runtime(std::make_shared<Process>(comm, options, dsm::Supervisor{})) {
  if (computes()) {
    dsm::watch_for_endings(core_);
  } else {
    close();
  }
}

Runtime::~Runtime() {
  if (core_->is_supervised()) return;  // run() knows more of the exception, and ends the rank itself
  if (std::uncaught_exceptions() > exceptions_at_start_ && computes()) {
    const std::string reason = fmt::format("rank {} failed with an exception", core_->session()->self().rank);
    core_->leave({.how = dsm::Departure::failed, .status = 1, .reason = reason});
  } else {
    dsm::close_process(*core_);
  }
}

bool Runtime::computes() const { return core_->computes(); }

Group Runtime::world() const { return detail::Access::make<Group, detail::GroupCore>(core_->world()); }

void Runtime::release() {
  dsm::Session& session = open_session(*core_, "release()");
  const dsm::TracedState waiting(session.recorder(), trace::State::access);
  session.releases().release_globally();
  session.trace_release(trace::Tie::fence);
  if (session.is_exact()) ++session.traced_fences;
  session.recorder().since(waiting.started.time_ns, trace::Kind::fence, {});
}

void Runtime::acquire() {
  dsm::Session& session = open_session(*core_, "acquire()");
  session.recorder().instant(trace::Kind::fence, {});
  std::atomic_thread_fence(std::memory_order_acquire);
  session.releases().acquire();
  session.trace_acquire(trace::Tie::fence);
}

std::shared_ptr<detail::ArrayCore> Runtime::open_array(std::string_view path, const detail::Type& type,
                                                       std::size_t dimensions) {
  return dsm::open_array(core_->session(), path, type, dimensions);
}

std::shared_ptr<detail::VariableCore> Runtime::open_variable(std::string_view path, const detail::Type& type) {
  return dsm::open_variable(core_->session(), path, type);
}

void Runtime::close() {
  const bool was_open = !core_->is_closed();
  dsm::close_process(*core_);
  if (was_open && !core_->failure().empty()) throw RankLost("the job failed: " + core_->failure());
}

}  // namespace plenum
