#pragma once

// Workers that join a running job cannot share a lambda, so their tasks are registered under a name.

#include <plenum/detail/workload.hpp>
#include <plenum/dsm/array.hpp>
#include <plenum/dsm/variable.hpp>
#include <plenum/sched/frontier.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace plenum {

namespace dsm {
class Port;
}
class JobContext;
namespace sched {
dsm::Port& port_of(const JobContext&);
}

/// How many workers a pool wants beside its members. See Pool::grow.
struct Growth {
  std::size_t spawned = 0;       ///< new processes on the broker's node
  std::size_t from_daemons = 0;  ///< from machines that run plenum-worker
  std::string label{};           ///< if not empty, only from machines with this label
  std::string registry{};        ///< the daemons' directory; by default $PLENUM_REGISTRY, or ~/.plenum/registry
  bool required = false;         ///< a run waits for its first late worker, and throws ResourceError if none comes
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
  friend dsm::Port& sched::port_of(const JobContext&);

  std::shared_ptr<detail::ArrayCore> open_array(std::string_view path, const detail::Type&, std::size_t) const;
  std::shared_ptr<detail::VariableCore> open_variable(std::string_view path, const detail::Type&) const;

  dsm::Port& port_;
  std::string worker_;
};

namespace detail {

/// As Workload::run().
using ErasedTask = std::function<void(std::size_t, std::span<const std::byte> item, Blob&)>;
using ErasedCombine = std::function<Blob(std::span<const std::byte> left, std::span<const std::byte> right)>;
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

/// Stands for the result of a job that explores.
template <class Item>
std::uint64_t frontier_number() {
  return ~type_number<Item>();
}

/// Only a function object without state is known by its type. Others get 0.
template <class Combine>
std::uint64_t combine_number() {
  return std::is_empty_v<Combine> ? hash(typeid(Combine).name()) : 0;
}

using Combiners = std::vector<std::pair<std::uint64_t, ErasedCombine>>;

template <class R, class... Combine>
Combiners combiners(Combine... combine) {
  return {{combine_number<Combine>(), [combine](auto left, auto right) mutable {
             return encoded(R(combine(decode<R>(left), decode<R>(right))));
           }}...};
}

void add_job(std::string_view name, std::uint64_t argument_type, std::uint64_t result_type, TaskMaker make,
             Combiners combiners = {});

/// A named job and its arguments.
struct JobCall {
  std::string name;
  std::uint64_t argument_type = 0, result_type = 0;
  Blob arguments{};
  std::uint64_t combine_type = 0;
  ErasedTask task{};  ///< during a run

  auto fields() { return std::tie(name, argument_type, result_type, arguments, combine_type); }
};

}  // namespace detail

/// Registers a job, before the runtime starts or while a plugin loads; it returns true, to initialise a constant.
/// At the start of each run every worker calls make(context, arguments), which returns the task: a function of an
/// index. A late worker combines a reduce's results before it sends them if that is given a function object of the type
/// of one of `combine`, or for numbers std::plus or std::multiplies.
template <class Arguments, class Make, class... Combine>
bool register_job(std::string_view name, Make make, Combine... combine) {
  using R = std::decay_t<std::invoke_result_t<std::invoke_result_t<Make&, const JobContext&, Arguments>&, std::size_t>>;
  static_assert(detail::check_shareable<Arguments>() && detail::check_shareable<R>());
  static_assert((std::is_empty_v<Combine> && ...), "a job combines with a function object that has no state");
  const auto erase = [make](const JobContext& context, std::span<const std::byte> arguments) -> detail::ErasedTask {
    return [task = make(context, detail::decode<Arguments>(arguments))](std::size_t i, auto,
                                                                        [[maybe_unused]] detail::Blob& out) mutable {
      if constexpr (std::is_void_v<R>) {
        task(i);
      } else {
        detail::append_value<R>(out, task(i));
      }
    };
  };
  detail::Combiners known;
  if constexpr (std::is_arithmetic_v<R> && !std::is_same_v<R, bool>) {
    known = detail::combiners<R>(combine..., std::plus<>(), std::plus<R>(), std::multiplies<>(), std::multiplies<R>());
  } else if constexpr (sizeof...(Combine) > 0) {
    known = detail::combiners<R>(combine...);
  }
  detail::add_job(name, detail::type_number<Arguments>(), detail::type_number<R>(), erase, std::move(known));
  return true;
}

/// The same for a job of Pool::explore, whose task is a function of an Item and a Frontier<Item>&.
template <class Arguments, class Item, class Make>
bool register_exploration(std::string_view name, Make make) {
  static_assert(detail::check_shareable<Arguments>() && detail::check_shareable<Item>());
  const auto erase = [make](const JobContext& context, std::span<const std::byte> arguments) -> detail::ErasedTask {
    return [task = make(context, detail::decode<Arguments>(arguments))](auto, auto item, detail::Blob& out) mutable {
      detail::explore_item<Item>(task, item, out);
    };
  };
  detail::add_job(name, detail::type_number<Arguments>(), detail::frontier_number<Item>(), erase);
  return true;
}

/// Loads a plugin: a shared library that registers jobs. Only such jobs can be shipped to other machines.
void load_jobs(const std::filesystem::path& plugin);

/// A task for any of Pool's runs, which late workers can run too. R is the job's result, and void for explore.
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
    call_.task(i, {}, result_);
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
