#pragma once

#include "armci/mutex_set.hpp"
#include "armci/refuse.hpp"
#include "armci/transfers.hpp"

#include <plenum/dsm/runtime.hpp>

#include <list>

namespace plenum::armci {

/// All that exists between ARMCI_Init and ARMCI_Finalize. ARMCI's calls take no context, so a process has one.
struct Library {
  /// The program's own MPI calls need every rank, so none is set aside.
  explicit Library(MPI_Comm comm) : runtime(comm, "embed=true") {}

  /// Both are collective, and nest.
  static void start(MPI_Comm);
  static void finish();
  /// Null if ARMCI is not running.
  static Library* running();

  const Party& world() const { return *groups.world(); }
  /// Ends this rank's gets, and returns once its writes have taken effect.
  void fence() {
    pending.wait_for_all();
    member.fence();
  }

  Runtime runtime;
  const dsm::Member member{runtime.world()};
  const int rank = runtime.world().rank(), ranks = runtime.world().size();
  MPI_Comm messages = runtime.world().comm();  ///< which the program never sees
  const Nodes nodes{member.job()};
  Groups groups{runtime.world()};
  Allocations allocations{ranks};
  Pending pending;
  const Transfers transfers{allocations, pending, ranks};
  std::optional<MutexSet> mutexes;
  std::list<MutexSet> further_mutexes;
  std::mutex further_mutexes_guard;
  int starts = 1;
};

/// Prints the text with this rank's number, and ends every rank.
[[noreturn]] void end_job(std::string_view text, int status);
/// Ends the job for the exception that is being handled.
[[noreturn]] void fail_in(std::string_view call);

/// ARMCI's callers do not look at results, so any failure ends the job.
template <class F>
auto guarded(const char* call, F body) noexcept {
  try {
    return body();
  } catch (...) {
    fail_in(call);
  }
}

/// The body of a call that needs ARMCI to be running. One that returns nothing gives ARMCI's 0.
template <class F>
auto carry_out(const char* call, F body) noexcept {
  return guarded(call, [&] {
    Library* library = Library::running();
    if (library == nullptr) refuse("ARMCI is not running; make this call between ARMCI_Init and ARMCI_Finalize");
    if constexpr (std::is_void_v<decltype(body(*library))>) {
      body(*library);
      return 0;
    } else {
      return body(*library);
    }
  });
}

}  // namespace plenum::armci

/// Makes ARMCI_<name> a name of PARMCI_<name> that a profiling tool can take over.
#define PLENUM_PROFILED(name) [[gnu::weak, gnu::alias("PARMCI_" #name)]] decltype(PARMCI_##name) ARMCI_##name
