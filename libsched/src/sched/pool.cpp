#include <plenum/sched/pool.hpp>

#include "base/wire.hpp"
#include "dsm/port/guest.hpp"
#include "dsm/port/port.hpp"
#include "dsm/service/service.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/late/nursery.hpp"
#include "sched/server/station.hpp"
#include "sched/worker/bindings.hpp"
#include "sched/worker/loop.hpp"
#include "sched/worker/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

namespace plenum {

namespace sched {

struct PoolState {
  PoolState(const Group& group, std::string_view options)
      : settings(parse_settings(options)),
        port(detail::Access::core(group), dsm::ServiceId::extension),
        members(endpoints(port.members())),
        path(port.group_path().empty() ? "pool" : port.group_path() + "/pool") {
    if (port.recorder() != nullptr) traced = port.recorder()->named(trace::ObjectType::pool, path);
  }
  PoolState(const PoolState&) = delete;
  PoolState& operator=(const PoolState&) = delete;
  ~PoolState() {
    if (port.recorder() != nullptr) port.recorder()->forget(traced);
  }

  Settings settings;
  dsm::Port port;
  Intervals members;
  std::string path;
  trace::Handle traced;
  ProgressCallback progress;
  PoolStats stats{};
  Growth growth;
  Worker* worker = nullptr;  // during a run
};

namespace {

/// Far above any real run, and low enough that no sum of task numbers overflows. A negative count lands above it.
constexpr std::uint64_t most_tasks = std::uint64_t{1} << 48;
/// Every rank holds all of a map's results, and a place for each bound task.
constexpr std::uint64_t most_listed_tasks = std::uint64_t{1} << 34;

std::unique_ptr<Gate> open_gate(dsm::ServiceHost& host) {
  return std::make_unique<Gate>(
      host, open_switchboard(host.job(), host.domain(), host.guests()->take_reception(), [&host] { host.wake(); }),
      [](const std::string& text) { std::fputs(fmt::format("plenum: {}\n", text).c_str(), stderr); });
}

std::unique_ptr<dsm::Service> make_station(dsm::ServiceHost& host) {
  return std::make_unique<Station>(host, Limits{.patience = host.job().survive ? host.job().lease : never},
                                   host.guests() != nullptr ? open_gate(host) : nullptr);
}

// It stands beside Pool so that a static link, too, keeps it in every program that has a pool.
[[maybe_unused]] const bool station_registered = dsm::register_service(dsm::ServiceId::extension, make_station);
[[maybe_unused]] const bool nursery_registered = dsm::register_nursery(fork_nursery);

/// Lasts for as long as this rank is in a run of any pool.
class RunScope {
 public:
  explicit RunScope(PoolState& pool)
      : pool_(pool),
        turn_(pool.port.take_turn("a pool's run is collective, and cannot start in a task or a progress callback: use "
                                  "explore for work that makes more work")) {}
  RunScope(const RunScope&) = delete;
  RunScope& operator=(const RunScope&) = delete;
  ~RunScope() { pool_.worker = nullptr; }

 private:
  PoolState& pool_;
  std::shared_ptr<void> turn_;
};

/// What the members must agree on before a run starts.
std::string call_text(const Spec& spec) {
  base::Buffer details;
  base::pack(
      details,
      Spec{spec.kind, 0, spec.value_size, spec.value_type, spec.bindings, spec.settings, {}, 0, {}, spec.task_type});
  return fmt::format("a pool's {}{}{} (types, options and places #{:08x})", describe_call(spec),
                     spec.items == 0 ? "" : fmt::format(" on the items #{:08x}", spec.items >> 32),
                     spec.job.empty() ? "" : fmt::format(" of the job '{}'", spec.job),
                     detail::hash({reinterpret_cast<const char*>(details.data()), details.size()}) >> 32);
}

void meet_members(PoolState& pool, const Spec& spec) {
  trace::Recorder* recorder = pool.port.recorder();
  const trace::Started started = recorder != nullptr ? recorder->begin(trace::State::pool) : trace::Started{};
  pool.port.meet(call_text(spec));
  if (recorder != nullptr) recorder->end(started, trace::Kind::pool_wait, pool.traced, {.bytes = spec.serial});
}

}  // namespace
}  // namespace sched

// NOLINTNEXTLINE(performance-unnecessary-value-param): handles are passed by value
Pool::Pool(Group group, std::string_view options) : state_(std::make_shared<sched::PoolState>(group, options)) {}

Pool Pool::bind(std::function<Place(std::size_t)> place) const {
  Pool bound = *this;
  bound.place_ = std::move(place);
  return bound;
}

void Pool::on_progress(std::function<void(std::size_t, std::size_t)> report) { state_->progress = std::move(report); }

void Pool::grow(const Growth& growth) {
  state_->growth = sched::checked(growth, state_->port.job().invites);
  if (state_->worker != nullptr) state_->worker->grow(state_->growth);
}

PoolStats Pool::stats() const { return state_->stats; }

void Pool::check(const Failures& failures) {
  if (!failures.empty()) throw TasksFailed(failures);
}

Failures Pool::run(detail::RunKind kind, std::size_t n, const detail::Type& type, detail::Workload& work,
                   detail::JobCall* call, detail::Blob roots) {
  using namespace sched;
  PoolState& pool = *state_;
  dsm::Port& port = pool.port;
  const RunScope scope(pool);
  if (const std::uint64_t most = kind == RunKind::map || place_ ? most_listed_tasks : most_tasks; n > most) {
    throw UsageError(fmt::format("'{}' was given {} tasks, and such a run takes at most {}{}", pool.path, n, most,
                                 static_cast<std::int64_t>(n) < 0 ? ": was the number negative?" : ""));
  }

  Join join{.group = port.group_id(),
            .members = pool.members,
            .spec = {.kind = kind,
                     .tasks = n,
                     .value_size = type.size,
                     .value_type = type.name + static_cast<std::uint64_t>(type.scalar),
                     .settings = pool.settings,
                     .path = pool.path,
                     .items = work.items},
            .roots = std::move(roots)};
  if (call != nullptr) {
    join.spec.job = call->name;
    join.hiring = {*call, plugin_of(call->name), {pool.growth}};
  }
  if (pool.settings.resumable) join.spec.task_type = detail::hash(typeid(work).name()) + work.origin;
  if (place_) bind_tasks(join, place_, port.members(), port.job());
  const std::uint64_t serial = join.spec.serial = port.next_serial();

  if (pool.settings.resumable && port.keeps_state()) {
    join.spec.is_recorded = true;
    join.name = port.next_work_name();
    join.namesakes = port.namesakes();
  }

  port.publish("a pool's run");
  if (!pool.settings.overlap) meet_members(pool, join.spec);
  if (port.recorder() != nullptr)
    port.recorder()->order(trace::Kind::release, trace::Tie::run, port.group_id(), serial);
  join.stamp = port.stamp();
  std::exception_ptr unready;
  try {
    if (call != nullptr) call->task = make_task(*call, JobContext(port, fmt::format("rank {}", port.self().rank)));
  } catch (...) {
    unready = std::current_exception();
  }
  Worker worker(std::move(join), work, workbench_of(port));
  Loop loop(port, worker, pool.traced, serial);
  if (unready) {
    loop.leave();  // the others expect this rank
    std::rethrow_exception(unready);
  }
  pool.worker = &worker;
  const ProgressCallback progress = pool.progress;
  port.expect_guests(call != nullptr);
  loop.run(progress);
  port.pass_milestone(serial);
  port.acquire();
  if (port.recorder() != nullptr)
    port.recorder()->order(trace::Kind::acquire, trace::Tie::run, port.group_id(), serial);
  pool.worker = nullptr;
  pool.stats = worker.stats();
  Failures failures = worker.conclude();
  if (progress) progress(pool.stats.tasks, pool.stats.tasks);
  return failures;
}

}  // namespace plenum
