#include "dsm/rank/session/detour.hpp"

namespace plenum::dsm {

void Detour::begin(Diversion& diversion) {
  scratch_.locks_are_clean.store(threads_.note_locks() == 0, std::memory_order_relaxed);
  leader_.store(&threads_.current(), std::memory_order_relaxed);
  const std::scoped_lock lock(latch_);
  diversion_ = &diversion;
  diversion.count_in(&epoch_);
  name_.store(diversion.name, std::memory_order_relaxed);
  wants_touches_.store(diversion.wants_touches, std::memory_order_relaxed);
  stored_to_.sift([](detail::FastPaths& array) {
    array.storable = 0;
    array.window_count = 0;
    return false;
  });
}

void Detour::object(const char* reason) {
  const std::scoped_lock lock(latch_);
  if (diversion_ != nullptr) diversion_->objection = reason;
}

void Detour::touch(const Descriptor& object, std::uint64_t offset, int home) {
  const std::scoped_lock lock(latch_);
  if (diversion_ != nullptr)
    diversion_->touch({object.id, offset, home}, object.kind == ObjectKind::variable, object.group);
}

void Detour::end() {
  const std::scoped_lock lock(latch_);
  diversion_->next_epoch();
  std::exchange(diversion_, nullptr)->count_in(nullptr);
  name_.store(nullptr, std::memory_order_relaxed);
  wants_touches_.store(false, std::memory_order_relaxed);
  scratch_.locks_are_clean.store(false, std::memory_order_relaxed);
}

}  // namespace plenum::dsm
