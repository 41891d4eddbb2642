#include "dsm/tracing/trace_roles.hpp"

#include "dsm/startup/handover.hpp"
#include "dsm/tracing/alignment.hpp"
#include "trace/store/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <thread>

namespace plenum::dsm {
namespace {

/// `now_ns` is the time on the run's clock.
trace::RunInfo describe_run(const trace::Settings& settings, int managers, std::int64_t now_ns) {
  trace::RunInfo run{.program = program_invocation_short_name, .mode = settings.mode, .managers = managers};
  trace::name_run(run);
  run.start_unix_ns -= now_ns;
  if (settings.mode == trace::Mode::sample) run.sample_interval_ns = settings.sample_interval.count();
  for (const auto& [key, value] : settings.filter_options) {
    run.filters += fmt::format("{}{}={}", run.filters.empty() ? "" : " ", key, value);
  }
  return run;
}

trace::RunInfo agree_on_run(const Communicator& comm, const trace::RunInfo& mine) {
  const trace::Bytes bytes = trace::encode(mine);
  const std::string first = comm.broadcast({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return trace::decode<trace::RunInfo>(std::as_bytes(std::span(first)));
}

void warn_of_trace(const std::string& warning) {
  std::fputs(fmt::format("{}: warning: {}\n", program_invocation_short_name, warning).c_str(), stderr);
}

}  // namespace

TraceRoles::TraceRoles(const Communicator& comm, const trace::Settings& settings, const Placement& placement,
                       const std::vector<Spot>& spots)
    : settings_(settings), role_(placement.roles[comm.rank()]), plan_(placement, spots, host_names(comm)) {
  const NodeClock clock = align_clocks(comm, spots);
  trace::RunInfo& run = plan_.supervision.run;
  run = agree_on_run(comm, describe_run(settings, run.managers, clock.calibration.now()));

  const std::vector<TracePlan::Post>& posts = plan_.posts;
  const auto hosted = std::ranges::find(posts, comm.rank(), &TracePlan::Post::host);
  if (role_.domain != Role::none) {
    post_number_ = plan_.post_of_domain[role_.domain];
  } else {
    const auto watched =
        hosted != posts.end() ? hosted : std::ranges::find(posts, spots[comm.rank()].node, &TracePlan::Post::node);
    post_number_ = static_cast<int>(watched - posts.begin());
  }

  // A host may have a domain that reports to another post, and then maps both sets of rings.
  together(comm, [&] {
    if (hosted == posts.end()) return;
    hosted_memory_.emplace(hosted->producers.size(), clock.calibration, clock.offset_ns);
    post_ = trace::start_post(*hosted_memory_, hosted->producers, settings, plan_.supervision,
                              static_cast<int>(hosted - posts.begin()), warn_of_trace);
  });
  const base::Descriptor none;
  base::Descriptor file = hand_over(comm, posts[post_number_].host, hosted_memory_ ? hosted_memory_->file() : none);
  together(comm, [&] { memory_.emplace(std::move(file)); });
}

TraceRoles::~TraceRoles() = default;

void TraceRoles::attach_rank(trace::Recorder& recorder) {
  recorder.attach(*memory_, plan_.ring_of(post_number_, role_.rank), role_.rank, settings_);
  if (settings_.counters.empty()) return;
  const trace::Counters trial(settings_.counters);
  for (const auto& [name, reason] : trial.missing()) {
    recorder.define({.type = trace::ObjectType::counter, .group = name});
    if (role_.rank == 0) fmt::print(stderr, "plenum: the trace will lack the counter {}: {}\n", name, reason);
  }
}

void TraceRoles::attach_server(trace::Recorder& recorder) {
  const std::int32_t rank = trace::server_rank(role_.domain);
  recorder.attach(*memory_, plan_.ring_of(post_number_, rank), rank, settings_);
  recorder.resume();  // no program runs there that could
}

void TraceRoles::finish() {
  if (post_) return post_->finish();
  // A tracer that no domain needs still returns only when the job is over.
  while (role_.domain == Role::none && memory_->rings().ended_servers() == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace plenum::dsm
