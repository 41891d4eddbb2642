#include <plenum/dsm/tracing.hpp>

#include "dsm/runtime/process.hpp"
#include "dsm/tracing/trace_roles.hpp"
#include "trace/query/digest.hpp"
#include "trace/query/engine.hpp"

#include <plenum/dsm/runtime.hpp>

namespace plenum {

/// A thread's counters at the beginning of a region.
class dsm::CountedRegion {
 public:
  CountedRegion(Session& session, std::string_view name)
      : name_(name), thread_(session.threads().current().serial), before_(session.recorder().counters()->read()) {}

  /// Another thread's counters would say nothing of it.
  void end(Session& session) const {
    trace::Recorder& recorder = session.recorder();
    const trace::Counters* counters = recorder.counters();
    if (counters == nullptr || session.threads().current().serial != thread_) return;
    const std::vector<trace::Counters::Reading> after = counters->read();
    for (std::size_t i = 0; i < after.size(); ++i) {
      const trace::Handle counter = recorder.named(trace::ObjectType::counter, name_, counters->names()[i]);
      recorder.instant(trace::Kind::counter, counter, {.bytes = after[i].since(before_[i])});
      recorder.forget(counter);
    }
  }

 private:
  std::string name_;
  std::uint64_t thread_;
  std::vector<trace::Counters::Reading> before_;
};

Region::Region(std::shared_ptr<dsm::Session> session, std::string_view name)
    : session_(std::move(session)),
      handle_(session_->recorder().region(name).value),
      start_ns_(session_->recorder().now()) {
  if (!name.empty() && session_->recorder().counters() != nullptr)
    counted_ = std::make_shared<dsm::CountedRegion>(*session_, name);
}

void Region::end() {
  const std::shared_ptr<dsm::Session> session = std::move(session_);
  if (!session) return;
  trace::Recorder& recorder = session->recorder();  // of this thread, which need not be the one that began it
  if (counted_) counted_->end(*session);
  if (start_ns_ != trace::Started::untimed) recorder.since(start_ns_, trace::Kind::region, {handle_});
  recorder.forget({handle_});
}

Tracing::Tracing(const Runtime& runtime) : process_(detail::Access::core(runtime)) { process_->session(); }

bool Tracing::enabled() const { return process_->tracing() != nullptr; }

std::string Tracing::folder() const { return enabled() ? process_->tracing()->run_folder().string() : ""; }

Region Tracing::region(std::string_view name) const {
  const std::shared_ptr<dsm::Session>& session = process_->session();
  return session->recorder().wants(trace::Kind::region) ? Region(session, name) : Region();
}

void Tracing::pause() const { process_->session()->recorder().pause(); }

void Tracing::resume() const { process_->session()->recorder().resume(); }

TraceSummary Tracing::summary(const TraceQuery& query) const {
  const dsm::Session& session = *process_->session();
  if (!enabled()) session.misuse("Tracing::summary()", "the job is not traced; give the option trace=DIR");
  if (!session.is_open())
    session.misuse("Tracing::summary()", "the runtime is closed; use read_trace_summary() instead");
  const dsm::TraceRoles& roles = *process_->tracing();
  const std::optional<trace::Summary> live = trace::ask_post(roles.run_name(), roles.post(), trace::parse_query(query));
  if (!live) throw RankLost("the trace manager of this node does not answer");
  return trace::digest(*live);
}

}  // namespace plenum
