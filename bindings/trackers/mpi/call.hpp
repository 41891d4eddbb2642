#pragma once

#include "mpi/party.hpp"
#include "trace/record/trackers.hpp"

#include <dlfcn.h>

#include <optional>
#include <span>

namespace plenum::mpi {

using trace::MpiRole;

struct Audience;

/// Who hears from whom in a collective call. In a `loose` one that depends on the counts or the ranks.
enum class Flow { all, from_root, to_root, loose, none };

/// What is left to say of an operation once it has completed.
struct Pending {
  std::shared_ptr<Party> party{};
  MpiRole role = MpiRole::other;
  int peer = MPI_ANY_SOURCE, tag = MPI_ANY_TAG;
  std::uint64_t bytes = 0;
  /// Of a collective call that this rank hears from others in.
  struct Round {
    std::uint64_t id, senders, hearers;
  };
  std::optional<Round> round{};
  std::uint64_t serial = 0;  ///< in the order of posting; 0 while a persistent request is not active
  bool is_persistent = false;
};

Pending message(MpiRole, MPI_Comm, int peer, int tag, int count, MPI_Datatype);
std::uint64_t bytes_in(int count, MPI_Datatype);

/// One call of the program's. It is false if nobody listens, or if it comes from Plenum or from within MPI.
class Call {
 public:
  explicit Call(const char* name);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  explicit operator bool() const { return audience_ != nullptr; }
  bool is_outermost() const { return is_outermost_; }

  /// Makes the trace show the call, from now until its end.
  void time();

  /// Before an operation begins. A collective one is made by join().
  Pending start(Pending);
  Pending join(MPI_Comm, Flow, int root, std::uint64_t bytes);
  /// After it has completed.
  void finish(const Pending&, const MPI_Status&);

  void remember(MPI_Request, Pending);
  void restart(MPI_Request);
  void forget(MPI_Request);
  void finish(MPI_Request, const MPI_Status&);

 private:
  void show(MpiRole, std::int32_t peer, std::uint64_t bytes);

  bool is_outermost_;
  std::shared_ptr<Audience> audience_;
  trace::MpiListener::Call shown_;
  std::optional<trace::MpiListener::Start> start_;
};

}  // namespace plenum::mpi

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLENUM_STAND_IN(symbol, name, parameters, arguments, ...)                            \
  extern "C" int symbol parameters {                                                         \
    static const auto next = reinterpret_cast<decltype(&symbol)>(dlsym(RTLD_NEXT, #symbol)); \
    const auto pass = [&] { return next arguments; };                                        \
    plenum::mpi::Call call(name);                                                            \
    __VA_ARGS__;                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Defines MPI_<name>, with a body that has `call` and `pass()`. Open MPI's Fortran layers call PMPI_<name> instead.
#define PLENUM_INTERCEPT(name, parameters, arguments, ...)                      \
  PLENUM_STAND_IN(MPI_##name, "MPI_" #name, parameters, arguments, __VA_ARGS__) \
  PLENUM_STAND_IN(PMPI_##name, "MPI_" #name, parameters, arguments, __VA_ARGS__)

/// The same, for a body that is needed only while somebody listens.
#define PLENUM_TRACE(name, parameters, arguments, ...) \
  PLENUM_INTERCEPT(name, parameters, arguments, return call ? (__VA_ARGS__) : pass())
