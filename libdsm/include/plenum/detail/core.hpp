#pragma once

// The type-erased objects behind the public handles.

#include <plenum/detail/fast_paths.hpp>
#include <plenum/detail/function_ref.hpp>
#include <plenum/detail/type.hpp>
#include <plenum/dsm/index.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace plenum::detail {

/// Every array has four dimensions here: those that the user did not ask for come last, with extent 1.
using Coordinates = std::array<std::size_t, 4>;

struct Bounds {
  Coordinates begin{0, 0, 0, 0}, end{1, 1, 1, 1};
};

template <std::size_t N>
Coordinates coordinates_of(const Index<N>& index, std::size_t padding = 0) {
  Coordinates result{padding, padding, padding, padding};
  if constexpr (N == 1) {
    result[0] = index;
  } else {
    for (std::size_t d = 0; d < N; ++d) result[d] = index[d];
  }
  return result;
}

template <std::size_t N>
Bounds bounds_of(const Box<N>& box) {
  Bounds result;
  if constexpr (N == 1) {
    result.begin[0] = box.begin;
    result.end[0] = box.end;
  } else {
    for (std::size_t d = 0; d < N; ++d) {
      result.begin[d] = box[d].begin;
      result.end[d] = box[d].end;
    }
  }
  return result;
}

template <std::size_t N>
Box<N> box_from(const Bounds& box) {
  return [&]<std::size_t... D>(std::index_sequence<D...>) { return Box<N>(Range(box.begin[D], box.end[D])...); }
  (std::make_index_sequence<N>());
}

/// What a write does to each element. The first six are the values of Op.
enum class Action : std::uint8_t { sum, min, max, bit_and, bit_or, bit_xor, put, fill };

enum class ViewMode : std::uint8_t { read, write, update };

/// An open view, which closes when it is destroyed.
struct OpenView {
  virtual ~OpenView() = default;
  void* data = nullptr;
  Coordinates strides{};
};

class ArrayCore {
 public:
  virtual ~ArrayCore() = default;

  virtual Range local_range() const = 0;
  virtual Bounds local_box() const = 0;
  virtual Bounds box_of(int rank) const = 0;
  virtual void get(const Coordinates& index, void* out) = 0;
  virtual void put(const Coordinates& index, const void* value, Action) = 0;
  virtual void get(const Bounds&, void* out, std::size_t count) = 0;
  virtual void get(const Bounds&, void* out, const Coordinates& strides) = 0;
  /// Action::fill takes one value, and ignores `count`. With `alpha`, each value is first multiplied by that.
  virtual void put(const Bounds&, const void* values, std::size_t count, Action, const void* alpha = nullptr) = 0;
  virtual void put(const Bounds&, const void* values, const Coordinates& strides, Action,
                   const void* alpha = nullptr) = 0;
  /// `indices` holds `dimensions` numbers for each of `index_count` elements.
  virtual void gather(const std::size_t* indices, std::size_t index_count, void* out, std::size_t count) = 0;
  virtual void scatter(const std::size_t* indices, std::size_t index_count, const void* values, std::size_t count,
                       Action) = 0;
  virtual void fetch_add(const Coordinates& index, const void* value, void* old) = 0;
  virtual bool compare_exchange(const Coordinates& index, void* expected, const void* desired) = 0;
  virtual std::unique_ptr<OpenView> view(const Bounds&, ViewMode) = 0;
  virtual void prefetch(const Bounds&) = 0;

  Type type;
  std::size_t dimensions = 1;
  Coordinates shape{};
  /// The box that the fast paths reach, which is stored in row-major order from `first`. It is the whole array, or this
  /// rank's share where shares are stored apart.
  struct {
    Coordinates corner{}, extents{};
    std::size_t first = 0;
  } near;
  FastPaths fast;
};

class VariableCore {
 public:
  /// An encoded value, valid until this thread's next call on a variable.
  using Value = std::span<const std::byte>;

  virtual ~VariableCore() = default;
  virtual Value load() = 0;
  virtual void store(Value) = 0;
  virtual void fetch_add(const void* value, void* old) = 0;
  /// Atomically replaces the value with what `next` makes of it, if anything. `next` is called again after a race.
  virtual void modify(FunctionRef<std::optional<Value>(Value)> next) = 0;
  /// Sleeps until the value is one that `wanted` accepts.
  virtual void wait(FunctionRef<bool(Value)> wanted) = 0;

  Type type;
};

enum class LockMode : std::uint8_t { none, shared, exclusive };

class MutexCore {
 public:
  virtual ~MutexCore() = default;
  virtual void lock(LockMode) = 0;
  virtual bool try_lock(LockMode) = 0;
  virtual void unlock(LockMode) = 0;
};

struct ArraySpec {
  Type type;
  std::size_t dimensions = 1;
  Coordinates shape{1, 1, 1, 1}, block{0, 1, 1, 1};
  Home home = Home::blocked;
  std::vector<std::vector<std::size_t>> cuts{};  ///< for each dimension, or none
  bool is_reversed = false;                      ///< the program lists the dimensions last first, as Fortran does

  auto fields() { return std::tie(type, dimensions, shape, block, home, cuts, is_reversed); }
};

class GroupCore {
 public:
  virtual ~GroupCore() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// The communicator's Fortran handle, which keeps MPI out of this header.
  virtual int comm() = 0;
  virtual std::shared_ptr<GroupCore> split(std::string_view name) = 0;
  virtual std::shared_ptr<GroupCore> split(Locality) = 0;
  virtual std::shared_ptr<GroupCore> survivors() = 0;
  virtual void barrier() = 0;
  virtual void allreduce(const Type&, void* value, Op) = 0;
  virtual std::vector<std::byte> broadcast(const Type&, std::span<const std::byte> value, int root) = 0;
  virtual void allreduce(const Type&, void* values, std::size_t count, Op) = 0;
  virtual void broadcast(const Type&, void* values, std::size_t count, int root) = 0;
  virtual std::shared_ptr<ArrayCore> array(std::string_view name, const ArraySpec&) = 0;
  virtual std::shared_ptr<VariableCore> variable(std::string_view name, const Type&, std::span<const std::byte>) = 0;
  virtual std::shared_ptr<MutexCore> mutex(std::string_view name) = 0;
};

/// Lets Plenum's own libraries make handles and look behind them.
struct Access {
  template <class Handle, class Core>
  static Handle make(std::shared_ptr<Core> core) {
    return Handle(std::move(core));
  }
  template <class Handle>
  static const auto& core(const Handle& handle) {
    return handle.core_;
  }
  /// As Runtime's calls, for a type that is known only at run time.
  static auto open_array(auto& runtime, std::string_view path, const Type& type, std::size_t dimensions) {
    return runtime.open_array(path, type, dimensions);
  }
  static auto open_variable(auto& runtime, std::string_view path, const Type& type) {
    return runtime.open_variable(path, type);
  }
};

/// A shared pointer that a move copies, so that a handle is never left empty.
template <class Core>
struct Reference : std::shared_ptr<Core> {
  explicit Reference(std::shared_ptr<Core> core) : std::shared_ptr<Core>(std::move(core)) {}
  Reference(const Reference&) = default;
  Reference& operator=(const Reference&) = default;
};

}  // namespace plenum::detail
