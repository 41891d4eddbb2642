#pragma once

// Workers that join a running job cannot share a lambda, so their tasks are registered under a name.

#include <plenum/detail/workload.hpp>
#include <plenum/dsm/array.hpp>
#include <plenum/dsm/variable.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace plenum {

namespace dsm {
class Port;
}

/// How many workers a pool wants beside its members. See Pool::grow.
struct Growth {
  std::size_t spawned = 0;       ///< new processes of this program, on the broker's node
  std::size_t from_daemons = 0;  ///< from machines that run plenum-worker
  std::string label{};           ///< if not empty, only from machines with this label
  std::string registry{};        ///< the daemons' directory; by default $PLENUM_REGISTRY, or ~/.plenum/registry
  bool required = false;         ///< a run waits for the first of them, and throws ResourceError if none comes
};

/// What a named job's task can reach, on a member and on a late worker alike.
class JobContext {
 public:
  JobContext(dsm::Port& port, std::string worker) : port_(port), worker_(std::move(worker)) {}

  /// As Runtime's. The job's ranks must hold the object.
  template <class T, std::size_t N = 1>
  Array<T, N> open_array(std::string_view path) const {
    return detail::Access::make<Array<T, N>>(open_array(path, detail::type_of<T>(), N));
  }
  template <class T>
  Variable<T> open_variable(std::string_view path) const {
    return detail::Access::make<Variable<T>>(open_variable(path, detail::type_of<T>()));
  }

  /// For people: "rank 3", "spawned worker 4" or "worker 5 on MACHINE".
  const std::string& worker() const { return worker_; }

 private:
  std::shared_ptr<detail::ArrayCore> open_array(std::string_view path, const detail::Type&, std::size_t) const;
  std::shared_ptr<detail::VariableCore> open_variable(std::string_view path, const detail::Type&) const;

  dsm::Port& port_;
  std::string worker_;
};

namespace detail {

/// Runs a task and appends its result.
using ErasedTask = std::function<void(std::size_t, Blob&)>;
using TaskMaker = std::function<ErasedTask(const JobContext&, std::span<const std::byte> arguments)>;

/// Tells types apart between processes.
template <class T>
std::uint64_t type_number() {
  if constexpr (std::is_void_v<T>) {
    return 0;
  } else {
    const Type type = type_of<T>();
    return type.name + (type.size << 8) + static_cast<std::uint64_t>(type.scalar);
  }
}

void add_job(std::string_view name, std::uint64_t argument_type, std::uint64_t result_type, TaskMaker make);

/// A named job and its arguments.
struct JobCall {
  std::string name;
  std::uint64_t argument_type = 0, result_type = 0;
  Blob arguments{};
  ErasedTask task{};  ///< during a run

  auto fields() { return std::tie(name, argument_type, result_type, arguments); }
};

}  // namespace detail

/// Registers a job, before the runtime starts or while a plugin loads; it returns true, to initialise a constant.
/// At the start of each run every worker calls make(context, arguments), which returns the task: a function of an
/// index.
template <class Arguments, class Make>
bool register_job(std::string_view name, Make make) {
  using R = std::decay_t<std::invoke_result_t<std::invoke_result_t<Make&, const JobContext&, Arguments>&, std::size_t>>;
  static_assert(detail::check_shareable<Arguments>() && detail::check_shareable<R>());
  const auto erase = [make](const JobContext& context, std::span<const std::byte> arguments) -> detail::ErasedTask {
    return [task = make(context, detail::decode<Arguments>(arguments))](std::size_t i,
                                                                        [[maybe_unused]] detail::Blob& out) mutable {
      if constexpr (std::is_void_v<R>) {
        task(i);
      } else {
        detail::append_value<R>(out, task(i));
      }
    };
  };
  detail::add_job(name, detail::type_number<Arguments>(), detail::type_number<R>(), erase);
  return true;
}

/// Loads a plugin: a shared library that registers jobs. Only such jobs can be shipped to daemons.
void load_jobs(const std::filesystem::path& plugin);

/// A task for Pool's for_each, map, try_map or reduce, which late workers can run too. R is the job's result.
template <class R = void>
class NamedTask {
 public:
  template <class Arguments>
  NamedTask(std::string_view job, const Arguments& arguments)
      : call_{std::string(job), detail::type_number<Arguments>(), detail::type_number<R>(),
              detail::encoded(arguments)} {}

  /// For the pool to call.
  R operator()(std::size_t i) {
    result_.clear();
    call_.task(i, result_);
    if constexpr (!std::is_void_v<R>) {
      return detail::decode<R>(std::span(result_).subspan(std::is_trivially_copyable_v<R> ? 0 : sizeof(std::uint64_t)));
    }
  }

 private:
  friend class Pool;

  detail::JobCall call_;
  detail::Blob result_;
};

}  // namespace plenum
