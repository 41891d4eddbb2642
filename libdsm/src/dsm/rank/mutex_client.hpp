#pragma once

#include "dsm/rank/object_client.hpp"

namespace plenum::dsm {

/// A rank's side of a mutex. It takes the cell by itself if it can, and otherwise joins the server's queue.
class MutexClient final : public detail::MutexCore, public ObjectClient {
 public:
  explicit MutexClient(const Attachment&);
  ~MutexClient() override;

  void lock(detail::LockMode) override;
  bool try_lock(detail::LockMode) override;
  void unlock(detail::LockMode) override;

 private:
  void check_free() const;
  bool take(detail::LockMode);
  void let_go(detail::LockMode);
  bool ask(detail::LockMode, bool trying);
  void hold(detail::LockMode, trace::Started, bool remote);

  const int local_;
  const int local_ranks_;
  std::shared_ptr<std::byte> memory_;
  MutexCell cell_;
  detail::LockMode held_ = detail::LockMode::none;
  std::int64_t held_since_ = 0;
};

}  // namespace plenum::dsm
