#pragma once

#include <plenum/detail/core.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace plenum {

template <class T, std::size_t N>
class Array;

/// A box of an array, in place where it can be. Loads and stores through it obey releases and acquires as get and put
/// do, and it changes no other element. As with a pointer, indices are not checked.
template <class T, std::size_t N>
class View {
 public:
  /// The element at an index of the array, not of the box.
  template <std::integral... I>
  requires(sizeof...(I) == N) T& operator()(I... global_index) const& {
    const std::size_t index[] = {static_cast<std::size_t>(global_index)...};
    std::size_t offset = index[N - 1];
    for (std::size_t d = 0; d + 1 < N; ++d) offset += index[d] * strides_[d];
    return data_[offset - origin_];
  }
  template <class... I>
  T& operator()(I...) const&& = delete;  // the view would close first: give it a name

  /// The box's first element.
  T* data() const& { return data_; }
  T* data() const&& = delete;  // the view would close first: give it a name

  /// The distance between neighbours along a dimension, in elements.
  std::size_t stride(std::size_t dimension) const { return strides_.at(dimension); }

 private:
  friend class Array<std::remove_const_t<T>, N>;

  View(detail::ArrayCore& array, const detail::Bounds& box, detail::ViewMode mode)
      : open_(array.view(box, mode)), data_(static_cast<T*>(open_->data)) {
    for (std::size_t d = 0; d < N; ++d) {
      strides_[d] = open_->strides[d];
      origin_ += box.begin[d] * strides_[d];
    }
  }

  std::unique_ptr<detail::OpenView> open_;
  T* data_;
  std::array<std::size_t, N> strides_{};
  std::size_t origin_ = 0;
};

}  // namespace plenum
