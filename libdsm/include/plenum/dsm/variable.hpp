#pragma once

#include <plenum/detail/codec.hpp>
#include <plenum/detail/core.hpp>

#include <algorithm>
#include <concepts>
#include <optional>
#include <type_traits>
#include <vector>

namespace plenum {

/// A handle to one shared value, trivially copyable or Boost-serialisable. It behaves as a sequentially consistent
/// std::atomic: every write is a release, and every read an acquire.
template <class T>
class Variable {
  static_assert(detail::check_shareable<T>());

 public:
  T load() const { return detail::decode<T>(core_->load()); }

  void store(const T& value) const {
    std::vector<std::byte> bytes;
    core_->store(detail::encode(value, bytes));
  }

  /// Applies `void change(T&)` all or nothing, and returns the new value. It is called again if another write came
  /// first.
  template <class F>
  T update(F change) const {
    static_assert(std::is_void_v<std::invoke_result_t<F&, T&>>,
                  "update's function must change its T& argument and return nothing: a returned value would be lost");
    std::optional<T> value;
    std::vector<std::byte> bytes;
    core_->modify([&](Value seen) {
      change(value.emplace(detail::decode<T>(seen)));
      bytes.clear();
      return std::optional(detail::encode(*value, bytes));
    });
    return std::move(*value);
  }

  /// Adds, and returns the old value.
  T fetch_add(T value) const {
    static_assert(detail::is_number<T>, "fetch_add needs an arithmetic type of up to 8 bytes: use update");
    T old;
    core_->fetch_add(&value, &old);
    return old;
  }

  /// Stores `desired` if the value equals `expected`, or else sets `expected` to the value. Classes are compared by
  /// their operator== if they have one, and all else by its bytes.
  bool compare_exchange(T& expected, T desired) const {
    std::vector<std::byte> bytes;
    const auto encoded = detail::encode(desired, bytes);
    bool equal = false;
    core_->modify([&](Value seen) -> std::optional<Value> {
      T value = detail::decode<T>(seen);
      equal = same(value, expected);
      if (equal) return encoded;
      expected = std::move(value);
      return std::nullopt;
    });
    return equal;
  }

  /// Sleeps until the value differs from `old`, and returns it.
  T wait(const T& old) const {
    std::optional<T> value;
    core_->wait([&](Value seen) { return !same(value.emplace(detail::decode<T>(seen)), old); });
    return std::move(*value);
  }

 private:
  using Value = detail::VariableCore::Value;

  friend struct detail::Access;
  explicit Variable(std::shared_ptr<detail::VariableCore> core) : core_(std::move(core)) {}

  static bool same(T a, T b) {
    if constexpr (std::is_class_v<T> && std::equality_comparable<T>) {
      return a == b;
    } else {
#if __has_builtin(__builtin_clear_padding)
      if constexpr (std::is_trivially_copyable_v<T>) {
        __builtin_clear_padding(&a);
        __builtin_clear_padding(&b);
      }
#endif
      std::vector<std::byte> left, right;
      return std::ranges::equal(detail::encode(a, left), detail::encode(b, right));
    }
  }

  detail::Reference<detail::VariableCore> core_;
};

}  // namespace plenum
