#include "base/background.hpp"
#include "base/process.hpp"
#include "bridge.hpp"
#include "sched/late/registry.hpp"

#include <plenum/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <random>
#include <thread>

namespace plenum::worker {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

/// Starts the name server through which Open MPI connects two jobs, for as long as this process lives, and returns its
/// address.
std::string start_name_server() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) base::throw_system_error("create", "a pipe");
  const char* const beside_mpi = PLENUM_MPI_PROGRAMS "/ompi-server";
  base::start_process({.program = access(beside_mpi, X_OK) == 0 ? beside_mpi : "ompi-server",
                       .arguments = {"ompi-server", "--no-daemonize", "-r", "/dev/stdout"},
                       .files = {{STDOUT_FILENO, ends[1]}},
                       .orphan_signal = SIGTERM});
  close(ends[1]);
  std::string address;
  for (char c = 0; read(ends[0], &c, 1) == 1 && c != '\n';) address += c;
  if (address.empty()) throw Error("could not be asked: ompi-server did not start");
  return address;
}

/// A request's files, which no one else removes if its daemon is dead.
struct Ticket {
  fs::path request, reply;

  void remove() const {
    std::error_code ignored;
    fs::remove(request, ignored);
    fs::remove(reply, ignored);
  }
};

/// Throws with the daemon's reason if it declines. The server sets the time limit.
void await_acceptance(const Ticket& ticket) {
  std::optional<sched::Record> reply;
  while (!(reply = sched::read_record(ticket.reply))) std::this_thread::sleep_for(10ms);
  ticket.remove();
  if (reply->contains("declined")) throw Error("declined: " + reply->at("declined"));
}

void connect_worker(sched::Channel& channel, const sched::Registry& registry, const std::string& machine) {
  channel.wait(sched::never);
  const base::Buffer first(channel.receive().value());
  const auto welcome = sched::contents_of<sched::Welcome>(first);
  const std::string server = start_name_server();

  const std::string name = fmt::format("{}@{:x}-{:x}", machine, getpid(), std::random_device()());
  const Ticket ticket{registry.path() / (name + ".request"), registry.path() / (name + ".reply")};
  setenv(server_variable, server.c_str(), 1);
  start_mpi();
  // Once the server has hung up, nothing that MPI or the daemon does may keep this process.
  base::start_thread("plenum-hangup", [ticket] {
    while (!base::wait_on(sched::inherited_socket, 0, 1h)) continue;
    ticket.remove();
    std::this_thread::sleep_for(300ms);
    _exit(0);
  }).detach();

  std::array<char, MPI_MAX_PORT_NAME> port{};
  if (MPI_Open_port(MPI_INFO_NULL, port.data()) != MPI_SUCCESS) throw Error("could not be asked: MPI opened no port");
  sched::write_record(ticket.request, {{"build", sched::build_name()},
                                       {"job", welcome.job},
                                       {"plugin", welcome.plugin.empty() ? "" : registry.ship(welcome.plugin)},
                                       {"server", server},
                                       {"port", port.data()}});
  await_acceptance(ticket);
  channel.send(sched::Packet::accepted);

  MPI_Comm peer = MPI_COMM_NULL;
  if (MPI_Comm_accept(port.data(), MPI_INFO_NULL, 0, MPI_COMM_SELF, &peer) != MPI_SUCCESS ||
      MPI_Send(first.data(), static_cast<int>(first.size()), MPI_BYTE, 0, 0, peer) != MPI_SUCCESS) {
    throw Error("did not connect");
  }
  carry_packets(channel, peer, welcome.lease / 8);
}

}  // namespace

void be_gateway(const std::string& registry, const std::string& machine) {
  sched::Channel channel = sched::Channel::inherited();
  try {
    connect_worker(channel, sched::Registry(registry), machine);
  } catch (const std::exception& error) {
    channel.send(sched::Packet::ending, sched::Ending{error.what(), true});
  }
  // The last packets say why the worker has gone.
  for (channel.flush(); !channel.flushed(); channel.flush()) channel.wait(1s);
  _exit(0);
}

}  // namespace plenum::worker
