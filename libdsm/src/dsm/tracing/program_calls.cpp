#include "dsm/tracing/program_calls.hpp"

#include "dsm/common/own_traffic.hpp"

#include <dlfcn.h>

namespace plenum::dsm {
namespace {

class CallRecorder final : public trace::MpiListener {
 public:
  explicit CallRecorder(std::shared_ptr<Threads> threads) : threads_(std::move(threads)) {}

  Start begin() override {
    const trace::Started started = threads_->recorder().begin(trace::State::mpi);
    return {started.time_ns, started.previous};
  }

  void end(Start start, const Call& call) override {
    trace::Recorder& recorder = threads_->recorder();
    recorder.leave({start.time_ns, start.previous});
    if (!recorder.wants(trace::Kind::mpi_call)) return;
    const trace::Handle name = recorder.named(trace::ObjectType::call, call.name);
    recorder.since(start.time_ns, trace::Kind::mpi_call, name,
                   {.offset = static_cast<std::uint64_t>(call.role), .bytes = call.bytes, .peer = call.peer});
    recorder.forget(name);
  }

  void order(trace::Kind kind, trace::Tie tie, std::uint64_t id, std::uint64_t span, std::uint64_t bytes) override {
    threads_->recorder().order(kind, tie, id, span, bytes);
  }

 private:
  std::shared_ptr<Threads> threads_;
};

}  // namespace

ProgramCalls::ProgramCalls(std::shared_ptr<Threads> threads, int world)
    : subscribe_(reinterpret_cast<decltype(subscribe_)>(dlsym(RTLD_DEFAULT, "plenum_mpi_subscribe"))),
      subscription_{nullptr, OwnTraffic::is_on, world, threads->first_recorder().is_exact()} {
  subscription_.listener = std::make_shared<CallRecorder>(std::move(threads));
  if (subscribe_ != nullptr) subscribe_(&subscription_, true);
}

ProgramCalls::~ProgramCalls() {
  if (subscribe_ != nullptr) subscribe_(&subscription_, false);
}

}  // namespace plenum::dsm
