#include "farm/ranks.hpp"

#include "base/background.hpp"
#include "base/socket.hpp"
#include "common/command_line.hpp"
#include "dsm/port/port.hpp"
#include "farm/input/text.hpp"
#include "farm/input/words.hpp"
#include "farm/relay.hpp"
#include "farm/run/cores.hpp"
#include "farm/run/environment.hpp"
#include "farm/run/keeper.hpp"
#include "farm/run/signals.hpp"
#include "farm/station.hpp"
#include "sched/late/terms.hpp"

#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include <fmt/format.h>
#include <sys/eventfd.h>

#include <algorithm>

namespace plenum::farm {
namespace {

using namespace std::chrono_literals;

/// After a signal, for the office to stop the farm. A rank that was signalled alone then ends as any process would.
constexpr auto time_to_stop = 3s;

[[maybe_unused]] const bool station_registered = dsm::register_service(dsm::ServiceId::command, make_station);

template <class T>
T broadcast_packed(const Group& group, const T& value, int root = 0) {
  const Buffer bytes = packed(value);
  return unpacked<T>(bytes_of(group.broadcast(std::string(text_of(bytes)), root)));
}

Relay::Watcher regions_of(const Runtime& runtime) {
  const Tracing tracing(runtime);
  if (!tracing.enabled()) return {};
  return [tracing](const ToWorker& order) {
    const bool is_line = order.words.size() == 3 && order.words[1] == "-c";
    return std::make_shared<Region>(tracing.region(
        fmt::format("{}: {}", order.number, excerpt(is_line ? order.words[2] : join_words(order.words)))));
  };
}

void name_guardians(Relay& relay, const Keeper& keeper) {
  std::vector<pid_t> guardians{keeper.pid()};
  if (const char* supervisor = std::getenv("PLENUM_RUN_SUPERVISOR")) guardians.push_back(std::atoi(supervisor));
  relay.send({.kind = ToClerk::Kind::hello, .out = packed(guardians)});
}

/// On rank 0, which alone has the standard input. Returns `ready`, or a verdict.
ToWorker open_office(Relay& relay, const Settings& settings) {
  std::error_code unreadable;
  const bool sends_input = settings.input == "-" || !std::filesystem::is_regular_file(settings.input, unreadable);
  try {
    const Buffer input = sends_input ? read_input(settings) : Buffer();
    for (Bytes rest = input; !rest.empty(); relay.receive())
      relay.send({.kind = ToClerk::Kind::input, .out = take(rest, std::min<std::size_t>(rest.size(), 1 << 20))});
  } catch (const UsageError& error) {
    return {ToWorker::Kind::verdict, app::bad_usage, {error.what()}};
  }
  relay.send({ToClerk::Kind::begin, sends_input, packed(settings)});
  return relay.receive();
}

ToWorker await_verdict(Relay& relay) {
  relay.send({ToClerk::Kind::finish});
  for (;;) {
    if (ToWorker message = relay.receive(); message.kind == ToWorker::Kind::verdict) return message;
  }
}

/// Binds the keeper to cores of its own, and returns whether there were any left for it. Collective.
bool take_cores(const Group& world, const Keeper& keeper, std::uint64_t each) {
  const Machine machine;
  const Group node = world.split(Locality::node);
  std::vector<Processors> bindings(node.size(), machine.binding());
  for (int rank = 0; rank < node.size(); ++rank) bindings[rank] = broadcast_packed(node, bindings[rank], rank);
  const std::vector<Processors> shares = share_cores(machine.cores(), bindings, each);
  const bool has_share = std::cmp_less(node.rank(), shares.size());
  if (has_share) machine.bind(keeper.pid(), shares[node.rank()]);
  return has_share;
}

Words environment_for(const Group& world, const Words& own) {
  const Words clean = without_launcher(own);
  const auto [host, first] = broadcast_packed(world, std::pair(host_name(), clean));
  return Launcher(own).forwards_environment || host == host_name() ? clean : on_other_node(first, clean);
}

/// Returns the verdict on one rank.
std::optional<ToWorker> run_tasks(const Group& workers, Relay& relay, std::uint64_t tasks) {
  struct Stopped {};
  register_job<int>(sched::commands_job,
                    [&relay](const JobContext&, int) { return [&relay](std::size_t task) { relay.run(task); }; });
  Pool pool(workers, "policy=self");
  pool.on_progress([&](std::size_t, std::size_t) {
    if (relay.is_stopped()) throw Stopped();
  });
  try {
    pool.for_each(tasks, NamedTask(sched::commands_job, 0));
  } catch (const TasksFailed&) {  // their workers died, and the office fails those that it has not heard of
  } catch (const Stopped&) {
  }
  const ToWorker verdict = await_verdict(relay);
  return workers.survivors().leads() ? std::optional(verdict) : std::nullopt;
}

std::optional<ToWorker> work(const Runtime& runtime, const Settings& settings, const Words& environment, Keeper& keeper,
                             const StopSignals& signals) {
  const Group world = runtime.world();
  int processes = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  if (const Launcher launcher(environment); launcher.ranks > 1 && processes == 1) {
    throw UsageError(
        fmt::format("the launcher's {} ranks have not joined as one MPI job, so each would run every "
                    "command: use srun --mpi=pmix (see srun --mpi=list), or this MPI's mpirun",
                    launcher.ranks));
  }

  const dsm::Port port(detail::Access::core(world), dsm::ServiceId::command);
  Relay relay(port, keeper, &signals, regions_of(runtime));
  name_guardians(relay, keeper);
  const std::span seats = port.job().seats;
  keeper.set_up(environment_for(world, environment),
                std::ranges::count(seats.first(world.rank()), seats[world.rank()].node, &dsm::Seat::node));
  const bool works = settings.cores == 0 || take_cores(world, keeper, settings.cores);
  const int workers = world.allreduce(works ? 1 : 0);
  if (workers == 0 && world.leads()) {
    throw UsageError(
        fmt::format("no node's ranks have {0} cores between them: start them with mpirun --bind-to none, "
                    "or with srun --cpus-per-task={0}",
                    settings.cores));
  }
  if (workers == 0) return std::nullopt;
  if (workers < world.size() && world.leads())
    fmt::print(stderr, "plenum-farm: the cores suffice for {} at once, not {}\n", workers, world.size());
  const Group group = workers < world.size() ? world.split(works ? "workers" : "idle") : world;

  const ToWorker start = broadcast_packed(world, world.leads() ? open_office(relay, settings) : ToWorker{});
  if (start.kind == ToWorker::Kind::verdict) return world.leads() ? std::optional(start) : std::nullopt;
  return works ? run_tasks(group, relay, start.number) : std::nullopt;
}

}  // namespace

int run_on_ranks(int argc, char** argv, const Settings& settings) {
  const Words environment = own_environment();
  Keeper keeper;
  const StopSignals signals;
  const Descriptor over(eventfd(0, EFD_CLOEXEC));
  const std::jthread last_resort = start_thread("plenum-signals", [&](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [&] { eventfd_write(over.get(), 1); });
    std::array<pollfd, 2> sources{{{over.get(), POLLIN, 0}, {signals.descriptor(), POLLIN, 0}}};
    while (!stop.stop_requested() && signals.received() == 0) poll_until(sources, Clock::time_point::max());
    poll_until(std::span(sources).first(1), Clock::now() + time_to_stop);
    if (!stop.stop_requested()) signals.give_in();
  });
  // The runtime closes normally whatever the verdict is, so that a trace is whole.
  int status = app::success;
  const int ending = plenum::run(argc, argv, [&](Runtime& runtime) {
    const auto verdict = work(runtime, settings, environment, keeper, signals);
    if (!verdict || verdict->number == app::success) return;
    std::fputs(fmt::format("plenum-farm: {}\n", verdict->words.at(0)).c_str(), stderr);
    status = verdict->number == app::bad_usage ? app::bad_usage : app::failure;
  });
  return ending != app::success ? ending : status;
}

}  // namespace plenum::farm
