// The calls under std::thread, std::mutex and their kin.

#include "threads/order.hpp"

#include <cxxabi.h>
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <new>

namespace plenum::threads {
namespace {

struct Birth {
  void* (*body)(void*);
  void* argument;
  Epochs epochs{};
};

const void* gate_of(pthread_t thread) { return reinterpret_cast<const void*>(thread); }

void* live(void* state) {
  const Birth birth = *static_cast<Birth*>(state);
  delete static_cast<Birth*>(state);
  acquire(birth.epochs);
  // pthread_exit() unwinds through here too.
  const struct AtEnd {
    ~AtEnd() { release(gate_of(pthread_self())); }
  } at_end;
  return birth.body(birth.argument);
}

using OnceBody = void (*)();
[[gnu::tls_model("initial-exec")]] constinit thread_local OnceBody once_body = nullptr;

void run_once() {
  begin_initialiser();
  const struct AtEnd {
    ~AtEnd() { end_initialiser(); }
  } at_end;
  once_body();
}

}  // namespace
}  // namespace plenum::threads

using namespace plenum::threads;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                              void* argument) noexcept {
  auto* birth = new (std::nothrow) Birth{body, argument};
  if (birth == nullptr) return EAGAIN;
  release(birth->epochs);
  const int result = next_of<pthread_create>("pthread_create")(thread, attributes, live, birth);
  if (result != 0) delete birth;
  return result;
}

extern "C" int pthread_once(pthread_once_t* flag, void (*body)()) {
  once_body = body;
  return next_of<pthread_once>("pthread_once")(flag, run_once);
}

extern "C" int __cxxabiv1::__cxa_guard_acquire(__guard* guard) {
  const int is_first = next_of<__cxa_guard_acquire>("__cxa_guard_acquire")(guard);
  if (is_first != 0) begin_initialiser();
  return is_first;
}

extern "C" void __cxxabiv1::__cxa_guard_release(__guard* guard) noexcept {
  end_initialiser();
  next_of<__cxa_guard_release>("__cxa_guard_release")(guard);
}

// A try that fails counts as an acquire too.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLENUM_ON(name, Type, way) PLENUM_SYNCHRONISES(int, name, (Type* object) noexcept, (object), way, (const void*)object)
#define PLENUM_UNTIL(name, Type) \
  PLENUM_SYNCHRONISES(int, name, (Type* object, const timespec* end) noexcept, (object, end), acquires, object)
#define PLENUM_BY_CLOCK(name, Type) \
  PLENUM_SYNCHRONISES(int, name, (Type* object, clockid_t clock, const timespec* end) noexcept, (object, clock, end), acquires, object)
// NOLINTEND(bugprone-macro-parentheses)

PLENUM_SYNCHRONISES(int, pthread_join, (pthread_t thread, void** result), (thread, result), acquires, gate_of(thread))
PLENUM_ON(pthread_mutex_lock, pthread_mutex_t, acquires)
PLENUM_ON(pthread_mutex_trylock, pthread_mutex_t, acquires)
PLENUM_UNTIL(pthread_mutex_timedlock, pthread_mutex_t)
PLENUM_ON(pthread_mutex_unlock, pthread_mutex_t, releases)
PLENUM_ON(pthread_rwlock_rdlock, pthread_rwlock_t, acquires)
PLENUM_ON(pthread_rwlock_wrlock, pthread_rwlock_t, acquires)
PLENUM_ON(pthread_rwlock_tryrdlock, pthread_rwlock_t, acquires)
PLENUM_ON(pthread_rwlock_trywrlock, pthread_rwlock_t, acquires)
PLENUM_UNTIL(pthread_rwlock_timedrdlock, pthread_rwlock_t)
PLENUM_UNTIL(pthread_rwlock_timedwrlock, pthread_rwlock_t)
PLENUM_ON(pthread_rwlock_unlock, pthread_rwlock_t, releases)
PLENUM_ON(pthread_spin_lock, pthread_spinlock_t, acquires)
PLENUM_ON(pthread_spin_trylock, pthread_spinlock_t, acquires)
PLENUM_ON(pthread_spin_unlock, pthread_spinlock_t, releases)
PLENUM_ON(pthread_barrier_wait, pthread_barrier_t, both)
PLENUM_ON(sem_post, sem_t, releases)
PLENUM_ON(sem_trywait, sem_t, acquires)
PLENUM_SYNCHRONISES(int, sem_wait, (sem_t* object), (object), acquires, object)
PLENUM_SYNCHRONISES(int, sem_timedwait, (sem_t* object, const timespec* end), (object, end), acquires, object)
PLENUM_SYNCHRONISES(int, pthread_cond_wait, (pthread_cond_t* news, pthread_mutex_t* mutex), (news, mutex), both, mutex)
PLENUM_SYNCHRONISES(int, pthread_cond_timedwait, (pthread_cond_t* news, pthread_mutex_t* mutex, const timespec* end),
                    (news, mutex, end), both, mutex)
#if __GLIBC_PREREQ(2, 30)
PLENUM_BY_CLOCK(pthread_mutex_clocklock, pthread_mutex_t)
PLENUM_BY_CLOCK(pthread_rwlock_clockrdlock, pthread_rwlock_t)
PLENUM_BY_CLOCK(pthread_rwlock_clockwrlock, pthread_rwlock_t)
PLENUM_SYNCHRONISES(int, pthread_cond_clockwait,
                    (pthread_cond_t* news, pthread_mutex_t* mutex, clockid_t clock, const timespec* end),
                    (news, mutex, clock, end), both, mutex)
#endif
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
