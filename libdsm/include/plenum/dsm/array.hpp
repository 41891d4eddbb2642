#pragma once

#include <plenum/detail/core.hpp>
#include <plenum/dsm/index.hpp>
#include <plenum/dsm/patch.hpp>
#include <plenum/dsm/view.hpp>

#include <span>
#include <utility>

namespace plenum {

/// A handle to a shared array: row-major, zero-filled at first, and plain memory under release consistency.
/// An index out of bounds or a span of the wrong size is a UsageError, and then nothing is written.
template <class T, std::size_t N = 1>
class Array {
  static_assert(N >= 1 && N <= 4, "an Array has 1 to 4 dimensions");
  static_assert(std::is_trivially_copyable_v<T>, "an Array holds trivially copyable elements: use a Variable for this");
  static_assert(alignof(T) <= 64, "an Array's elements are aligned to at most 64 bytes");
  static_assert(detail::check_shareable<T>());

 public:
  Index<N> shape() const {
    return [this]<std::size_t... D>(std::index_sequence<D...>) { return Index<N>(core_->shape[D]...); }
    (std::make_index_sequence<N>());
  }

  /// This rank's part of dimension 0, which no other rank has; empty for an outsider.
  Range local_range() const { return core_->local_range(); }
  /// This rank's share; empty for an outsider. The members' shares make up the array.
  Box<N> local_box() const { return detail::box_from<N>(core_->local_box()); }
  /// The share of a rank of the array's group.
  Box<N> box_of(int rank) const { return detail::box_from<N>(core_->box_of(rank)); }
  /// A box of this array, for <plenum/algebra.hpp> and for files.
  Patch<T, N> patch(Box<N> box) const { return {*this, detail::bounds_of<N>(box)}; }

  T get(Index<N> index) const {
    detail::ArrayCore& core = *core_;
    detail::Uninitialised<T> hit;
    if (core.fast.try_load<sizeof(T)>(offset_of(index), &hit.value)) [[likely]]
      return hit.value;
    detail::Uninitialised<T> miss;
    core.get(detail::coordinates_of<N>(index), &miss.value);
    return miss.value;
  }

  void put(Index<N> index, const T& value) const {
    detail::ArrayCore& core = *core_;
    if (!core.fast.try_store<sizeof(T)>(offset_of(index), &value)) [[unlikely]]
      core.put(detail::coordinates_of<N>(index), &value, detail::Action::put);
  }

  /// Copies a box out or in, in row-major order. The span has exactly the box's size.
  void get(Box<N> box, std::span<T> out) const { core_->get(detail::bounds_of<N>(box), out.data(), out.size()); }
  void put(Box<N> box, std::span<const T> values) const {
    core_->put(detail::bounds_of<N>(box), values.data(), values.size(), detail::Action::put);
  }
  void fill(Box<N> box, const T& value) const {
    core_->put(detail::bounds_of<N>(box), &value, 1, detail::Action::fill);
  }

  /// Combines values into elements, atomically with other accumulates and atomics.
  void accumulate(Index<N> index, const T& value, Op op = Op::sum) const {
    core_->put(detail::coordinates_of<N>(index), &value, action_of(op));
  }
  void accumulate(Box<N> box, std::span<const T> values, Op op = Op::sum) const {
    core_->put(detail::bounds_of<N>(box), values.data(), values.size(), action_of(op));
  }

  /// Accumulates alpha times the values.
  void add(Box<N> box, const T& alpha, std::span<const T> values) const {
    core_->put(detail::bounds_of<N>(box), values.data(), values.size(), action_of(Op::sum), &alpha);
  }

  /// The same for a buffer whose elements lie apart. Those of a destination must not overlap.
  void get(Box<N> box, Strided<T, N> out) const { core_->get(detail::bounds_of<N>(box), out.data, strides_of(out)); }
  void put(Box<N> box, Strided<const T, N> values) const {
    core_->put(detail::bounds_of<N>(box), values.data, strides_of(values), detail::Action::put);
  }
  void accumulate(Box<N> box, Strided<const T, N> values, Op op = Op::sum) const {
    core_->put(detail::bounds_of<N>(box), values.data, strides_of(values), action_of(op));
  }
  void add(Box<N> box, const T& alpha, Strided<const T, N> values) const {
    core_->put(detail::bounds_of<N>(box), values.data, strides_of(values), action_of(Op::sum), &alpha);
  }

  /// Accesses scattered elements, with one message for each home. Repeated indices take effect in order.
  void gather(std::span<const Index<N>> indices, std::span<T> out) const {
    core_->gather(flat(indices), indices.size(), out.data(), out.size());
  }
  void scatter(std::span<const Index<N>> indices, std::span<const T> values) const {
    core_->scatter(flat(indices), indices.size(), values.data(), values.size(), detail::Action::put);
  }
  void scatter_accumulate(std::span<const Index<N>> indices, std::span<const T> values, Op op = Op::sum) const {
    core_->scatter(flat(indices), indices.size(), values.data(), values.size(), action_of(op));
  }

  /// Adds atomically and returns the old value. It orders no other element.
  T fetch_add(Index<N> index, T value) const {
    static_assert(detail::is_number<T>, "atomics need an arithmetic type of up to 8 bytes");
    T old;
    core_->fetch_add(detail::coordinates_of<N>(index), &value, &old);
    return old;
  }

  /// Stores `desired` if the element has the bits of `expected`, or else sets `expected` to the element.
  bool compare_exchange(Index<N> index, T& expected, T desired) const {
    static_assert(detail::is_number<T>, "atomics need an arithmetic type of up to 8 bytes");
    return core_->compare_exchange(detail::coordinates_of<N>(index), &expected, &desired);
  }

  View<const T, N> read(Box<N> box) const { return {*core_, detail::bounds_of<N>(box), detail::ViewMode::read}; }
  /// As update(), but traced as a write. To overwrite another domain's elements, put() is cheaper.
  View<T, N> write(Box<N> box) const { return {*core_, detail::bounds_of<N>(box), detail::ViewMode::write}; }
  View<T, N> update(Box<N> box) const { return {*core_, detail::bounds_of<N>(box), detail::ViewMode::update}; }

  /// Starts to copy a box into this domain, and returns at once.
  void prefetch(Box<N> box) const { core_->prefetch(detail::bounds_of<N>(box)); }

 private:
  friend struct detail::Access;
  explicit Array(std::shared_ptr<detail::ArrayCore> core) : core_(std::move(core)) {}

  // Out of bounds, this gives an offset that no fast path takes.
  std::size_t offset_of(const Index<N>& index) const {
    if constexpr (N == 1) {
      return index;
    } else {
      const auto& near = core_->near;
      std::size_t offset = 0;
      for (std::size_t d = 0; d < N; ++d) {
        const std::size_t within = index[d] - near.corner[d];
        if (within >= near.extents[d]) [[unlikely]]
          return ~std::size_t{0};
        offset = offset * near.extents[d] + within;
      }
      return near.first + offset;
    }
  }

  static detail::Coordinates strides_of(const Strided<const T, N>& buffer) {
    detail::Coordinates strides{};
    for (std::size_t d = 0; d < N; ++d) strides[d] = buffer.strides[d];
    return strides;
  }

  static detail::Action action_of(Op op) {
    static_assert(detail::is_combinable<T>, "accumulates need an arithmetic type of up to 8 bytes, or a complex one");
    return static_cast<detail::Action>(op);
  }

  static const std::size_t* flat(std::span<const Index<N>> indices) {
    static_assert(sizeof(Index<N>) == N * sizeof(std::size_t));
    return reinterpret_cast<const std::size_t*>(indices.data());
  }

  detail::Reference<detail::ArrayCore> core_;
};

}  // namespace plenum
