#pragma once

// The two processes that carry a late worker's packets over MPI: the gateway beside the job's server, and the agent
// beside the worker. Each is an MPI job of its own, so no failure of theirs reaches the job or the daemon.

#include "sched/late/channel.hpp"

#include <mpi.h>

#include <string>
#include <vector>

namespace plenum::worker {

/// How the daemon tells an agent where to connect.
inline constexpr const char* server_variable = "OMPI_MCA_pmix_server_uri";
inline constexpr const char* port_variable = "PLENUM_WORKER_PORT";

/// Starts MPI, with TCP alone and errors that return.
void start_mpi();

/// Carries packets both ways until either side ends, or this process gets SIGTERM. It sends a sign of life with this
/// period, if there is one, and otherwise expects them.
void carry_packets(sched::Channel& channel, MPI_Comm peer, sched::Time beat_period);

/// Asks a machine in the registry for a worker, for the server at the inherited socket.
[[noreturn]] void be_gateway(const std::string& registry, const std::string& machine);
/// Starts a worker with these plugins, and connects it.
[[noreturn]] void be_agent(const std::vector<std::string>& plugins);

}  // namespace plenum::worker
