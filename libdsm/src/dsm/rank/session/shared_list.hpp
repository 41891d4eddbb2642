#pragma once

#include "dsm/rank/line/latch.hpp"

#include <boost/container/small_vector.hpp>

#include <list>
#include <memory>

namespace plenum::dsm {

/// A list whose members any thread may visit, and wait in, while others come and go. One that has just been removed may
/// still be visited.
template <class T>
class SharedList {
 public:
  using Place = typename std::list<std::shared_ptr<T>>::iterator;

  explicit SharedList(Latch& latch) : latch_(latch) {}

  Place add(std::shared_ptr<T> member) {
    const std::scoped_lock lock(latch_);
    ++size_;
    return members_.insert(members_.end(), std::move(member));
  }
  /// The caller still owns the member.
  void remove(Place place) {
    const std::scoped_lock lock(latch_);
    --size_;
    members_.erase(place);
  }

  bool empty() const { return size_ == 0; }

  template <class F>
  void for_each(F visit) const {
    if (!empty()) [[unlikely]]
      visit_all(visit);
  }

 private:
  template <class F>
  [[gnu::noinline]] void visit_all(F visit) const {
    std::unique_lock lock(latch_);
    const boost::container::small_vector<std::shared_ptr<T>, 8> members(members_.begin(), members_.end());
    lock.unlock();
    for (const auto& member : members) visit(*member);
  }

  Latch& latch_;
  std::atomic<std::size_t> size_ = 0;
  std::list<std::shared_ptr<T>> members_;
};

}  // namespace plenum::dsm
