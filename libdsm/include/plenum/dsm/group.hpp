#pragma once

#include <plenum/detail/codec.hpp>
#include <plenum/detail/core.hpp>
#include <plenum/dsm/array.hpp>
#include <plenum/dsm/mutex.hpp>
#include <plenum/dsm/variable.hpp>

#include <mpi.h>

#include <span>
#include <string_view>
#include <vector>

namespace plenum {

/// A handle to a set of compute ranks. Every call but the first four is collective: all members make it, in the same
/// order and with the same arguments, or all get a UsageError.
class Group {
 public:
  int rank() const { return core_->rank(); }
  int size() const { return core_->size(); }
  /// Whether this is rank 0. After a possible loss, ask survivors().leads().
  bool leads() const { return rank() == 0; }
  /// The members, for the program's own MPI calls. It carries no Plenum traffic, and lasts until the runtime closes
  /// or this rank drops the group and its arrays.
  MPI_Comm comm() const { return MPI_Comm_f2c(core_->comm()); }

  /// Ranks that give the same name form a subgroup, in their present order.
  Group split(std::string_view name) const { return Group(core_->split(name)); }
  /// Ranks that share a part of the machine form a subgroup, named like "node0", "numa3" or "domain1".
  Group split(Locality part) const { return Group(core_->split(part)); }
  /// The members that still live, under this group's path. Collective among them.
  Group survivors() const { return Group(core_->survivors()); }

  /// Waits for all members, and shows each what the others wrote.
  void barrier() const { core_->barrier(); }

  /// Combines one value from each member in rank order, so every member gets the same bits. Also a barrier.
  template <class T>
  T allreduce(T value, Op op = Op::sum) const {
    static_assert(detail::is_combinable<T>, "allreduce needs an arithmetic type of up to 8 bytes, or a complex one");
    core_->allreduce(detail::type_of<T>(), &value, op);
    return value;
  }

  /// Returns the root's value on every member. Also a barrier.
  template <class T>
  T broadcast(const T& value, int root = 0) const {
    static_assert(detail::check_shareable<T>());
    std::vector<std::byte> bytes;
    const auto mine = rank() == root ? detail::encode(value, bytes) : std::span<const std::byte>();
    return detail::decode<T>(core_->broadcast(detail::type_of<T>(), mine, root));
  }

  /// Combines the members' spans element by element, in place. Every member gets the same bits. Also a barrier.
  template <class T, std::size_t extent>
  void allreduce(std::span<T, extent> values, Op op = Op::sum) const {
    static_assert(detail::is_combinable<T>, "allreduce needs an arithmetic type of up to 8 bytes, or a complex one");
    core_->allreduce(detail::type_of<T>(), values.data(), values.size(), op);
  }

  /// Fills every member's span with the root's. Also a barrier.
  template <class T, std::size_t extent>
  void broadcast(std::span<T, extent> values, int root = 0) const {
    static_assert(std::is_trivially_copyable_v<T>, "broadcast such elements in a std::vector, not in a span");
    static_assert(detail::check_shareable<T>());
    core_->broadcast(detail::type_of<T>(), values.data(), values.size(), root);
  }

  /// Creates an array. Creating any object under a name in use rebinds the name; old handles keep the old object.
  template <class T, std::size_t N = 1>
  Array<T, N> array(std::string_view name, Index<N> shape, const Layout<N>& layout = {}) const {
    detail::ArraySpec spec{detail::type_of<T>(), N, detail::coordinates_of<N>(shape, 1),
                           detail::coordinates_of<N>(layout.block, 1), layout.home};
    if (layout.cuts != Layout<N>().cuts) spec.cuts.assign(layout.cuts.begin(), layout.cuts.end());
    return detail::Access::make<Array<T, N>>(core_->array(name, spec));
  }

  /// Creates a variable with rank 0's initial value.
  template <class T>
  Variable<T> variable(std::string_view name, const T& initial = {}) const {
    std::vector<std::byte> bytes;
    const auto mine = leads() ? detail::encode(initial, bytes) : std::span<const std::byte>();
    return detail::Access::make<Variable<T>>(core_->variable(name, detail::type_of<T>(), mine));
  }

  Mutex mutex(std::string_view name) const { return detail::Access::make<Mutex>(core_->mutex(name)); }

 private:
  friend struct detail::Access;
  explicit Group(std::shared_ptr<detail::GroupCore> core) : core_(std::move(core)) {}

  detail::Reference<detail::GroupCore> core_;
};

}  // namespace plenum
