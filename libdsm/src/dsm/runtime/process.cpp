#include "dsm/runtime/process.hpp"

#include "base/arithmetic.hpp"
#include "base/background.hpp"
#include "dsm/resuming/inquest.hpp"
#include "dsm/runtime/launcher.hpp"
#include "dsm/startup/handover.hpp"
#include "dsm/startup/roles_table.hpp"
#include "dsm/startup/topology.hpp"
#include "dsm/tracing/trace_roles.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <csignal>

#include <cstdlib>

namespace plenum::dsm {
namespace {

/// The runtimes with `checkpoint` that this process has closed after their success. A program that is started again
/// runs those again, and they must not take a later one's state for their own.
std::atomic<int> finished_with_state = 0;

Communicator own_copy(MPI_Comm comm) {
  int initialised = 0, finalised = 0, is_inter = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  if (initialised == 0 || finalised != 0) {
    throw UsageError("a Runtime needs MPI to be running; create it after MPI_Init_thread, or use plenum::run");
  }
  if (comm != MPI_COMM_NULL) check_mpi(MPI_Comm_test_inter(comm, &is_inter));
  if (comm == MPI_COMM_NULL || is_inter != 0)
    throw UsageError("a Runtime needs an intracommunicator that this rank is in");
  return Communicator::duplicate(comm);
}

void check_thread_level(const Communicator& comm, const Placement& placement) {
  int level = 0;
  check_mpi(MPI_Query_thread(&level));
  const Role& role = placement.roles[comm.rank()];
  const bool too_low = placement.job.domains > 1 && role.serves && role.computes() && level < MPI_THREAD_MULTIPLE;
  const std::string error = comm.first_error(
      too_low ? "server threads in several domains need MPI_THREAD_MULTIPLE; ask MPI_Init_thread for it, or set ranks "
                "aside as servers with servers=node and without embed"
              : "");
  if (!error.empty()) throw UsageError(error);
}

/// A server watches and kills processes by their ids.
void check_process_ids(const Communicator& comm, const Topology& topology) {
  const std::string error = comm.first_error(
      topology.shares_process_ids()
          ? ""
          : "survive=true, but the ranks of a node are in different PID namespaces, where they cannot watch each "
            "other; let their containers use the host's PID namespace (with Apptainer, drop --pid and --containall)");
  if (!error.empty()) throw UsageError(error);
}

Placement place_on(const Topology& topology, const Settings& settings) {
  try {
    return place(topology.spots(), settings);
  } catch (const UsageError& error) {
    if (!topology.has_divided_host()) throw;
    throw UsageError(fmt::format(
        "{}. Ranks of one machine count as separate nodes here, since they cannot share memory; to join them, run "
        "them as one user in one network namespace",
        error.what()));
  }
}

/// Of a domain's `memory`, a little is left for its processes themselves. Its server alone pays for the copies.
Limits limits_of(int domain, std::uint64_t memory, const Placement& placement, const Topology& topology,
                 const Settings& settings) {
  constexpr std::uint64_t least_for_each = std::uint64_t{16} << 20, most_for_each = std::uint64_t{64} << 20;
  const std::uint64_t processes = std::ranges::count(placement.roles, domain, &Role::domain);
  const std::uint64_t left = std::clamp(memory / 16, processes * least_for_each, processes * most_for_each);
  return {memory - std::min(left, memory / 2), settings.cache.value_or(std::min(memory, topology.own_memory()) / 4),
          std::thread::hardware_concurrency()};
}

/// A warning of the time limit goes to every process, but a rank that run() sets aside never comes to a handler that
/// its body installs.
void ignore_warnings() {
  for (const int signal : {SIGUSR1, SIGUSR2}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

std::string environment_options() {
  const char* options = std::getenv("PLENUM_OPTIONS");
  return options != nullptr ? options : "";
}

Process::Process(MPI_Comm given, std::string_view options, Supervisor supervisor, base::Descriptor nursery)
    : supervisor_(supervisor) {
  const DefaultArithmetic arithmetic;
  const Communicator comm = own_copy(given);
  const std::string program_options = comm.broadcast(std::string(options));
  const Settings settings = read_settings(program_options, comm.broadcast(environment_options()), supervisor.active);
  const Topology topology(comm);
  Placement placement = place_on(topology, settings);
  placement.job.invites = !settings.invite.empty();
  check_thread_level(comm, placement);
  if (placement.job.survive) {
    check_process_ids(comm, topology);
    check_launcher_survives();
  }
  role_ = placement.roles[comm.rank()];
  if (!computes() && supervisor.active) ignore_warnings();
  job_ = std::make_shared<const Job>(placement.job);
  const std::uint64_t memory = topology.memory_of(role_.domain, placement);
  const Limits limits = limits_of(role_.domain, memory, placement, topology, settings);
  if (settings.show_roles) show_roles(comm, placement, topology, memory, cache_limit(limits.cache, limits.memory));
  open_domain(comm, placement);
  std::optional<Findings> state;
  if (!settings.checkpoint.empty()) state = hold_inquest(comm, placement, settings, finished_with_state);
  if (settings.trace.enabled())
    tracing_ = std::make_unique<TraceRoles>(comm, settings.trace, placement, topology.spots());

  Communicator servers = job_->domains > 1 ? comm.select(role_.serves, role_.domain) : Communicator();
  Communicator ranks = comm.select(computes(), role_.rank);
  together(comm, [&] {
    Reception reception{settings.invite, settings.listen, std::move(nursery)};
    if (role_.serves) start_server(std::move(servers), placement, topology, limits, std::move(reception));
  });
  if (state) {
    if (comm.rank() == 0) std::ranges::for_each(state->notices, warn_user);
    tenancy_ = std::move(state->tenancy);
    if (station_) station_->keep_state(std::move(state->outset));
    last_call_.emplace(control_ ? &control_->board().saving : nullptr);
  }
  if (job_->survive) announce(computes() ? Stage::computing : Stage::serving, job_->lease);
  if (!computes()) return;

  const int local = job_->seats[role_.rank].local;
  pulse_.emplace(*control_, *job_, role_.rank, supervisor_);
  if (station_) server_thread_ = start_thread("plenum-server", [station = station_] { station->serve(); });
  const bool has_own_core = topology.has_own_core([&](int process) { return placement.roles[process].computes(); });
  auto link = std::make_unique<SharedLink>(*job_, local, *control_, station_, std::move(ranks), has_own_core);
  link_ = link.get();
  session_ = std::make_shared<Session>(job_, role_.rank, std::move(link), limits.cache);
  if (state) session_->vault = state->vault;
  if (tracing_) tracing_->attach_rank(session_->threads().first_recorder());
  world_ = Team::world(session_);
  if (tracing_) program_calls_.emplace(session_->threads().shared_from_this(), world_->comm());
}

Process::~Process() = default;

void Process::open_domain(const Communicator& comm, const Placement& placement) {
  const auto ranks = static_cast<int>(std::ranges::count(job_->seats, role_.domain, &Seat::domain));
  std::shared_ptr<SharedSegment> segment;
  together(comm, [&] {
    if (!role_.serves) return;
    segment = std::make_shared<SharedSegment>();
    segment->extend(Control::bytes(ranks));
  });
  std::optional<int> giver;
  if (role_.domain != Role::none && !role_.serves) giver = placement.servers[role_.domain];
  const base::Descriptor none;
  base::Descriptor file = hand_over(comm, giver, segment ? segment->file() : none);
  together(comm, [&] {
    if (role_.domain == Role::none) return;
    if (!segment) segment = std::make_shared<SharedSegment>(std::move(file));
    control_.emplace(segment, ranks);
    if (job_->survive) segment->mark(computes() ? job_->seats[role_.rank].local : control_->server_mark());
  });
}

void Process::start_server(Communicator servers, const Placement& placement, const Topology& topology,
                           const Limits& limits, Reception reception) {
  const bool spins =
      !computes() && topology.has_own_core([&](int process) { return placement.roles[process].domain != Role::none; });
  station_ = std::make_shared<Station>(job_, role_.domain, *control_, limits, std::move(servers), spins, supervisor_,
                                       std::move(reception));
  if (tracing_) station_->trace(*tracing_);
}

const std::shared_ptr<Session>& Process::session() const {
  if (!computes()) throw UsageError("this rank was set aside as a server or tracer; check Runtime::computes() first");
  return session_;
}

std::shared_ptr<Team> Process::world() const {
  session();
  world_->check_open();
  return world_;
}

void Process::leave(message::Depart depart) {
  if (!session_ || !session_->is_open()) return;
  program_calls_.reset();
  if (session_->vault) session_->vault->finish();
  if (job_->survive) announce(Stage::closing);
  depart.rank = role_.rank;
  session_->depart(depart);
}

bool Process::await_end(Clock::time_point deadline) {
  if (computes()) return link_->wait([this] { return control_->board().stopped.load(); }, deadline);
  const DefaultArithmetic arithmetic;
  if (station_) std::exchange(station_, nullptr)->serve();
  if (tracing_) tracing_->finish();
  return true;
}

void Process::close() {
  if (std::exchange(closed_, true)) return;
  const DefaultArithmetic arithmetic;
  leave({});
  await_end();
  // Every process says so, since Open MPI 5 kills the others once the first has failed.
  if (control_ && control_->board().unmet_loss) announce(Stage::unmet_loss);
  if (server_thread_.joinable()) server_thread_.join();
  if (link_ != nullptr) link_->disconnect();
  station_.reset();
  tenancy_.reset();
  if (last_call_ && status() == 0) {
    ++finished_with_state;
    last_call_->drop();
  }
  last_call_.reset();
  if (tracing_) tracing_->finish();
  pulse_.reset();
  if (job_->survive) announce(Stage::closing);
}

}  // namespace plenum::dsm
