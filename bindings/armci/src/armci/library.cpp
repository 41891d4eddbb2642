#include "armci/library.hpp"

#include "armci/thread_level.hpp"

#include <cerrno>
#include <cstdio>

namespace plenum::armci {
namespace {

/// Never destroyed at exit: a program that ends without ARMCI_Finalize has ended MPI by then, or has failed.
Library* the_library = nullptr;

bool is_mpi_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Such as "rank 3: ".
std::string rank_prefix() {
  int rank = the_library != nullptr ? the_library->rank : -1;
  if (rank < 0 && is_mpi_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank < 0 ? "" : fmt::format("rank {}: ", rank);
}

}  // namespace

Library* Library::running() { return the_library; }

void Library::start(MPI_Comm comm) {
  if (the_library != nullptr) {
    ++the_library->starts;
    return;
  }
  if (!is_mpi_running()) refuse("MPI is not running; call MPI_Init first");
  restore_environment();
  the_library = new Library(comm);
}

void Library::finish() {
  if (the_library == nullptr || --the_library->starts > 0) return;
  Library& library = *the_library;
  if (is_mpi_running()) {
    library.fence();
    if (library.mutexes) library.mutexes->check_free();
    for (MutexSet& set : library.further_mutexes) set.check_free();
    dsm::Member(library.world().group()).allgather("ARMCI_Finalize()", {});
    delete the_library;
  }
  the_library = nullptr;
}

void end_job(std::string_view text, int status) {
  std::fflush(stdout);
  std::fputs(fmt::format("{}: {}{}\n", program_invocation_short_name, rank_prefix(), text).c_str(), stderr);
  std::fflush(stderr);
  status = status % 256 == 0 ? 1 : status & 255;  // a shell must see a failure
  if (is_mpi_running()) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void fail_in(std::string_view call) {
  try {
    throw;
  } catch (const std::exception& error) {
    std::string text = error.what();
    if (const std::string prefix = rank_prefix(); text.starts_with(prefix)) text.erase(0, prefix.size());
    end_job(fmt::format("{}: {}", call, text), dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1);
  }
}

}  // namespace plenum::armci
