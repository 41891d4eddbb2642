#pragma once

#include <plenum/detail/core.hpp>
#include <plenum/dsm/group.hpp>

#include <mpi.h>

#include <functional>
#include <memory>
#include <string_view>

namespace plenum {

namespace dsm {
class Process;
}

/// This rank's part in a Plenum job. Any threads may use it and its handles, but collective calls one at a time.
class Runtime {
 public:
  /// Collective. Server and tracer ranks serve in here, and return when the compute ranks have closed.
  /// PLENUM_OPTIONS overrides `options` key by key, and rank 0's values hold for all.
  explicit Runtime(MPI_Comm comm, std::string_view options = {});
  /// Closes. If an exception is unwinding, it marks this rank as failed instead, and does not wait.
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// False on a rank that was set aside as a server or a tracer.
  bool computes() const;
  /// All compute ranks.
  Group world() const;

  /// Publishes this rank's writes. Call it before the program's own MPI synchronisation, and acquire() after.
  void release();
  void acquire();

  /// Finds an object by path: "grid" in the world, "ocean/north/grid" in a subgroup. It waits a lease for the object
  /// to exist, and then throws UsageError.
  template <class T, std::size_t N = 1>
  Array<T, N> open_array(std::string_view path) {
    return detail::Access::make<Array<T, N>>(open_array(path, detail::type_of<T>(), N));
  }
  template <class T>
  Variable<T> open_variable(std::string_view path) {
    return detail::Access::make<Variable<T>>(open_variable(path, detail::type_of<T>()));
  }

  /// Waits until every compute rank has closed. MPI_Finalize closes too, if it comes first.
  void close();

 private:
  friend struct detail::Access;
  explicit Runtime(std::shared_ptr<dsm::Process> core);
  std::shared_ptr<detail::ArrayCore> open_array(std::string_view path, const detail::Type&, std::size_t dimensions);
  std::shared_ptr<detail::VariableCore> open_variable(std::string_view path, const detail::Type&);

  std::shared_ptr<dsm::Process> core_;
  int exceptions_at_start_;
};

/// Starts and ends MPI, runs `body` on the compute ranks, and reports the first exception on standard error.
/// Returns the exit status: 0, 2 after a UsageError, or 1 after any other failure.
int run(int argc, char** argv, const std::function<void(Runtime&)>& body);
int run(int argc, char** argv, std::string_view options, const std::function<void(Runtime&)>& body);

}  // namespace plenum
