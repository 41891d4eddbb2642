#pragma once

#include "dsm/rank/objects/object_client.hpp"

namespace plenum::dsm {

/// A rank's side of a mutex. Its threads compete as ranks do: each takes the cell by itself if it can, and otherwise
/// joins the server's queue.
class MutexClient final : public detail::MutexCore, public ObjectClient {
 public:
  explicit MutexClient(const Attachment&);
  ~MutexClient() override;

  void lock(detail::LockMode) override;
  bool try_lock(detail::LockMode) override;
  void unlock(detail::LockMode) override;

 private:
  struct Hold {
    std::uint64_t thread;
    std::int64_t since;
  };

  void check_free() const;
  /// Returns when the hold began.
  std::int64_t end_hold(detail::LockMode);
  bool take(detail::LockMode);
  void let_go(detail::LockMode);
  bool ask(detail::LockMode, bool trying);
  void hold(detail::LockMode, trace::Started, bool remote);

  const int local_;
  const int local_ranks_;
  std::shared_ptr<std::byte> memory_;
  MutexCell cell_;
  std::atomic<std::uint64_t> holder_ = 0;  // the serial of the thread that has it exclusively
  std::int64_t held_since_ = 0;
  std::atomic<bool> is_shared_ = false;
  std::vector<Hold> sharers_;  // under the latch
};

}  // namespace plenum::dsm
