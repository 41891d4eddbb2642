#include "dsm/rank/session/releases.hpp"

namespace plenum::dsm {

void Releases::publish_listed(bool meeting) {
  const std::scoped_lock lock(latch_);
  publishers_.sift([meeting](Publisher& publisher) { return publisher.publish(meeting); });
  pending_.store(!publishers_.empty(), std::memory_order_release);
}

void Releases::release_globally() {
  publish();
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (line_.has_unread() || board_.unsettled) fence();
}

void Releases::fence() {
  unpaced_bytes_.store(0, std::memory_order_relaxed);
  line_.call<message::Done>(message::Sync{true});
}

}  // namespace plenum::dsm
