#include "c/arguments.hpp"
#include "c/handles.hpp"

namespace plenum::c {
namespace {

detail::MutexCore& mutex_of(plenum_mutex mutex) { return object_at<detail::MutexCore>(mutex.id, Kind::mutex); }

detail::LockMode lock_mode_from(int mode) {
  const int number = choice_from(mode, PLENUM_EXCLUSIVE, PLENUM_SHARED, "PLENUM_EXCLUSIVE or PLENUM_SHARED");
  return number == 0 ? detail::LockMode::exclusive : detail::LockMode::shared;
}

}  // namespace
}  // namespace plenum::c

using namespace plenum::c;

int plenum_mutex_create(plenum_group group, const char* name, plenum_mutex* mutex) {
  return guarded(__func__, [&] {
    plenum_mutex& handle = cleared(mutex);
    handle.id = add_to(group, Kind::mutex, core_of(group).mutex(need(name, "name")));
  });
}

int plenum_lock(plenum_mutex mutex, int mode) {
  return guarded(__func__, [&] { mutex_of(mutex).lock(lock_mode_from(mode)); });
}

int plenum_try_lock(plenum_mutex mutex, int mode, int* locked) {
  return guarded(__func__, [&] {
    int& outcome = *need(locked, "locked");
    outcome = mutex_of(mutex).try_lock(lock_mode_from(mode)) ? 1 : 0;
  });
}

int plenum_unlock(plenum_mutex mutex, int mode) {
  return guarded(__func__, [&] { mutex_of(mutex).unlock(lock_mode_from(mode)); });
}

int plenum_mutex_free(plenum_mutex* mutex) { return free_handle(__func__, mutex, Kind::mutex); }
