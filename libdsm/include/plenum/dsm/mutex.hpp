#pragma once

#include <plenum/detail/core.hpp>

namespace plenum {

/// A handle to a lock that starves no one, for std::scoped_lock and std::shared_lock. It is not recursive.
/// If a rank leaves the job while it holds it, and so may have left writes half done, the next lock throws RankLost
/// and leaves it free.
class Mutex {
 public:
  void lock() const { core_->lock(detail::LockMode::exclusive); }
  bool try_lock() const { return core_->try_lock(detail::LockMode::exclusive); }
  void unlock() const { core_->unlock(detail::LockMode::exclusive); }
  void lock_shared() const { core_->lock(detail::LockMode::shared); }
  bool try_lock_shared() const { return core_->try_lock(detail::LockMode::shared); }
  void unlock_shared() const { core_->unlock(detail::LockMode::shared); }

 private:
  friend struct detail::Access;
  explicit Mutex(std::shared_ptr<detail::MutexCore> core) : core_(std::move(core)) {}

  detail::Reference<detail::MutexCore> core_;
};

}  // namespace plenum
