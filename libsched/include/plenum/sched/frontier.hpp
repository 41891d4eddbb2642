#pragma once

#include <plenum/detail/workload.hpp>

#include <mutex>
#include <span>
#include <thread>
#include <type_traits>
#include <utility>

namespace plenum {

namespace detail {
template <class Item, class F>
void explore_item(F& task, std::span<const std::byte> bytes, Blob& out);
}

/// Where a task of Pool::explore puts the items that it finds.
template <class Item>
class Frontier {
 public:
  /// The item becomes a task if, and when, the task that pushed it commits. Any of the task's threads may push.
  void push(Item item) {  // NOLINT(performance-unnecessary-value-param)
    if (std::this_thread::get_id() == items_.runner) return detail::append_value(items_.own, item);
    const std::scoped_lock lock(items_.mutex);
    detail::append_value(items_.others, item);
  }

 private:
  template <class I, class F>
  friend void detail::explore_item(F&, std::span<const std::byte>, detail::Blob&);

  /// The thread that runs the task takes no lock.
  struct Items {
    detail::Blob& own;
    std::thread::id runner = std::this_thread::get_id();
    std::mutex mutex{};
    detail::Blob others{};
  };

  explicit Frontier(Items& items) : items_(items) {}

  Items& items_;
};

/// Runs the task of one item, and appends those that it pushes.
template <class Item, class F>
void detail::explore_item(F& task, std::span<const std::byte> bytes, Blob& out) {
  Item item = decode<Item>(bytes);
  typename Frontier<Item>::Items pushed{out};
  Frontier<Item> frontier(pushed);
  if constexpr (std::is_invocable_v<F&, Item&, Frontier<Item>&>) {
    task(item, frontier);
  } else {
    task(std::move(item), frontier);
  }
  if (!pushed.others.empty()) out.insert(out.end(), pushed.others.begin(), pushed.others.end());
}

}  // namespace plenum
